"""Finding and running external programs, each within a time limit."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from surfdom.errors import ProgramError
from surfdom.system.files import scratch_folder, sha256

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
)


def limit_threads(count: int) -> None:
    """Hold numerical libraries to `count` threads. Call before importing them."""
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(count)))


@dataclass(frozen=True)
class Program:
    name: str
    install: str
    also_in: str = ""
    version_pattern: str = ""  # in its answer to --version

    def find(self) -> Path | None:
        """What SURFDOM_<NAME> names, or else the first in our environment, on PATH or in `also_in`."""
        folders = [str(Path(sys.prefix, "bin")), os.environ.get("PATH", ""), self.also_in]
        wanted = os.environ.get(self._variable, self.name)
        found = shutil.which(wanted, path=os.pathsep.join(filter(None, folders)))
        return Path(found).absolute() if found else None

    def require(self) -> Path:
        path = self.find()
        if path is None:
            raise ProgramError(
                f"{self.name} was not found: {self.install}, or set {self._variable} to its path"
            )
        return path

    def run(self, arguments: list[str], folder: Path, time_limit_s: float) -> str:
        """Run in `folder` on one thread and return what was printed.

        Exit codes of these programs say little, so callers check the output files.
        """
        environment = os.environ | dict.fromkeys(THREAD_VARIABLES, "1") | {"MCSH_HOME": str(folder)}
        try:
            result = subprocess.run(
                [self.require(), *arguments],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
                timeout=time_limit_s,
            )
        except subprocess.TimeoutExpired:
            raise _too_slow(self.name, time_limit_s) from None
        if result.returncode < 0:
            raise ProgramError(f"{self.name} was ended by {signal.Signals(-result.returncode).name}")
        return result.stdout

    def version(self) -> str | None:
        """What it says of itself. Where it says nothing, its checksum stands in."""
        path = self.find()
        if path is None:
            return None
        if self.version_pattern:
            with scratch_folder() as scratch:
                if match := re.search(self.version_pattern, self.run(["--version"], scratch, 60)):
                    return match[1]
        return f"sha256:{sha256(path)[:12]}"

    def fingerprint(self) -> list[str | None]:
        """Tells builds of one version apart, and sees through a script that starts the real program."""
        path = self.find()
        return [self.version(), sha256(path) if path else None]

    @property
    def _variable(self) -> str:
        return f"SURFDOM_{self.name.upper()}"


@contextmanager
def time_limit(name: str, seconds: float) -> Iterator[None]:
    """Limit a program that runs inside this process. Signals reach the main thread only."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*_: object) -> None:
        raise _too_slow(name, seconds)

    previous = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def last_line(output: str) -> str:
    return next((line.strip() for line in reversed(output.splitlines()) if line.strip()), "no output")


def _too_slow(name: str, seconds: float) -> ProgramError:
    return ProgramError(f"{name} did not finish within {seconds:g} s (the setting time_limit_s)")
