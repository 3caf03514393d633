"""What the benchmarks share: finding a structure, running a method, and the cost of a command."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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


def structure_file(folder: Path, entry: str) -> Path:
    """From any folder of structures, such as a build's `cache/structures`."""
    from surfdom.structure.sources import files_on_disk

    return next(iter(files_on_disk([str(folder)], entry)), None) or sys.exit(
        f"{folder} has no file for {entry}"
    )


def describe_all(runner: Any, paths: Sequence[Path]) -> Any:
    from surfdom.methods.descriptions import MeshSource

    return runner.describe([MeshSource.file(path) for path in paths])


def matrix_of(
    runner: Any, queries: Sequence[Path], targets: Sequence[Path], model: Path | None = None
) -> Any:
    return runner.matrix(describe_all(runner, queries), describe_all(runner, targets), model)
