"""What the benchmarks share: the reference data, and the cost of a command."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
SURFDOM = [sys.executable, "-P", "-m", "surfdom"]


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    wall_s: float
    memory_mb: float  # of the largest process


def cost_of(command: Sequence[object], **options: object) -> Cost:
    """Measured by GNU time, since a child of this process would start with this process's memory."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with tempfile.NamedTemporaryFile("r") as figures:
        timed = ["/usr/bin/time", "-o", figures.name, "-f", "%U %S %e %M", *map(str, command)]
        result = subprocess.run(timed, env=os.environ | {"PATH": path}, capture_output=True, **options)
        if result.returncode != 0:
            sys.exit(f"{command} failed:\n{result.stderr.decode()}")
        user, system, wall, peak_kb = map(float, figures.read().split())
    return Cost(user + system, wall, peak_kb / 1024)


def corpus_file(entry: str) -> Path:
    return next((SHARED / "corpus/structures").glob(f"{entry}.*"))
