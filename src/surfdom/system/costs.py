"""Measuring what a job costs."""

import resource


def _usages() -> list[resource.struct_rusage]:
    return [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]


def peak_memory_mb() -> float:
    """The peak of this process or of its largest finished child."""
    return max(usage.ru_maxrss for usage in _usages()) / 1024


class Stopwatch:
    """CPU seconds of this process and its finished children, by stage, counted from the process's start."""

    def __init__(self) -> None:
        self.cpu_s: dict[str, float] = {}

    def lap(self, stage: str) -> None:
        total = sum(usage.ru_utime + usage.ru_stime for usage in _usages())
        self.cpu_s[stage] = self.cpu_s.get(stage, 0.0) + total - sum(self.cpu_s.values())


def stop_workers() -> None:
    """End joblib's worker processes, whose CPU time counts only once they have finished."""
    from joblib.externals.loky import get_reusable_executor

    get_reusable_executor(reuse=True).shutdown()
