"""Taking every program that we started down with us."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP)
_GRACE_S = 2.0


def stop_children_on_signal() -> None:
    """The exit is an exception, so that partial and temporary files are cleared away."""

    def leave(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_IGN)
        stop(descendants(os.getpid()))
        sys.exit(128 + number)

    for number in ENDING_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, leave)


def descendants(pid: int) -> list[Any]:
    import psutil

    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.NoSuchProcess:
        return []


def stop(processes: Sequence[Any], grace_s: float = _GRACE_S) -> None:
    import psutil

    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    for process in psutil.wait_procs(processes, grace_s)[1]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
