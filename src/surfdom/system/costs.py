"""Measuring what a job costs."""

import resource
import sys


def cost_so_far() -> dict[str, float]:
    """The CPU time of this process and its children, and the peak memory of the largest."""
    # Workers count only once they have finished.
    if loky := sys.modules.get("joblib.externals.loky"):
        loky.get_reusable_executor(reuse=True).shutdown()
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return {
        "cpu_s": round(sum(usage.ru_utime + usage.ru_stime for usage in usages), 3),
        "memory_mb": round(max(usage.ru_maxrss for usage in usages) / 1024),
    }
