"""The threads, memory and time that each job asks for, from the size of its input."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from surfdom.catalog.plan import Plan
from surfdom.electrostatics.settings import ElectrostaticsSettings
from surfdom.errors import SurfdomError
from surfdom.methods.registry import METHODS, MethodInfo
from surfdom.surface.settings import SurfaceSettings
from surfdom.workflow import paths
from surfdom.workflow.build import Build
from surfdom.workflow.structures import Job

MAX_THREADS = 8
_CPU_S_PER_THREAD = 100  # less work than this does not repay another thread
_SLOW_NODE = 4  # times the measured cost
_CPU_S_PER_RESIDUE = 0.02  # in any one stage
_PLAN_BYTES_PER_SOURCE = 250
_UNKNOWN_METHOD = MethodInfo("", cpu_s_per_surface=5.0, memory_mb=4000)
_TMALIGN = MethodInfo("", cpu_s_per_surface=0.02, cpu_s_per_pair=0.01)
Need = Callable[[Any], int]


def more_on_retry(need: int | Need) -> Callable[[Any, int], int]:
    def resource(wildcards: Any, attempt: int) -> int:
        return (need(wildcards) if callable(need) else need) * 2 ** (attempt - 1)

    return resource


def stage_mb(stage: str, settings: Mapping[str, Any], size: Mapping[str, Any]) -> int:
    extent = np.array(size["extent"]) + 1.0
    if stage == "surfaces":
        return round(500 + 12e-6 * SurfaceSettings(**settings).voxels_for(extent))
    if stage == "potentials":
        return round(500 + ElectrostaticsSettings(**settings).box_for(extent, extent + 20).memory_mb)
    return round(500 + (25 * size["text_mb"] if stage == "cleaned" else 0.2 * size["length"]))


def structure_mb(job: Job) -> Callable[[Any, int], int]:
    return more_on_retry(lambda w: stage_mb(job.task(w).stage, job.task(w).settings, job.size(w)))


def structure_minutes(job: Job) -> Callable[[Any, int], int]:
    return more_on_retry(
        lambda w: _minutes(_CPU_S_PER_RESIDUE * job.size(w)["length"] + job.size(w)["text_mb"], 1)
    )


@dataclass(frozen=True)
class Work:
    """What one rule does for an entrant."""

    build: Build
    cpu_s: Callable[[Any], float]

    def threads(self, wildcards: Any) -> int:
        return _threads(self.cpu_s(wildcards))

    def minutes(self, wildcards: Any, attempt: int) -> int:
        return _minutes(self.cpu_s(wildcards), 5) * 2 ** (attempt - 1)

    def mb(self, wildcards: Any, attempt: int) -> int:
        own = _info(self.build, wildcards).memory_mb + 600 * (self.threads(wildcards) - 1)
        return (own + _sizes("datasets")["collection"] // 2) * 2 ** (attempt - 1)


def describing(build: Build) -> Work:
    return Work(build, lambda w: _sizes(w.set).total() * _info(build, w).cpu_s_per_surface)


def learning(build: Build) -> Work:
    def cpu_s(wildcards: Any) -> float:
        info, surfaces = (
            _info(build, wildcards),
            _sizes(build.examples(wildcards.entrant) or "")["collection"],
        )
        epochs = info.with_defaults(build.entrant(wildcards).settings).get("epochs", 1)
        return surfaces * epochs * info.learning_cpu_s_per_surface

    return Work(build, cpu_s)


def comparing(build: Build) -> Work:
    def cpu_s(wildcards: Any) -> float:
        info, sizes = _info(build, wildcards), _sizes("datasets")
        per_surface = 0.02 if wildcards.entrant in build.built_in else info.cpu_s_per_surface
        return sizes.total() * per_surface + sizes["queries"] * sizes["collection"] * info.cpu_s_per_pair

    return Work(build, cpu_s)


def export_threads(_wildcards: Any) -> int:
    return _threads(_export_cpu_s())


def export_minutes(_wildcards: Any) -> int:
    return _minutes(_export_cpu_s(), 5)


def _export_cpu_s() -> float:
    count = _sizes("datasets").total()
    return count + 2e-5 * count**2  # remeshing, and aligning every pair


def index_minutes(build: Build) -> Need:
    """A job that runs out of time keeps its finished shards, so a guess is enough."""

    def minutes(_wildcards: Any) -> int:
        settings, plan = build.config["index"], Path(paths.INDEX_PLAN)
        sources = plan.stat().st_size / _PLAN_BYTES_PER_SOURCE if plan.exists() else 0
        return _minutes(sources / settings["jobs"] * (6 if settings["track"] == "electro" else 1), 10)

    return minutes


def report_threads(_wildcards: Any) -> int:
    return _threads(10 * min(_sizes("datasets")["queries"], 30))


def _info(build: Build, wildcards: Any) -> MethodInfo:
    return {**METHODS, "tmalign": _TMALIGN}.get(build.entrant(wildcards).name, _UNKNOWN_METHOD)


def _sizes(name: str) -> Counter[str]:
    """By role. Snakemake may ask while the plan is still to be made, or to be made again."""
    plan = Path(paths.PLAN.format(set=name))
    try:
        return _roles(plan, plan.stat().st_ctime_ns)
    except (OSError, SurfdomError, TypeError, KeyError):
        return Counter()


@lru_cache(4)
def _roles(plan: Path, _version: int) -> Counter[str]:
    return Counter(item.role for item in Plan.load(plan).items)


def _threads(cpu_s: float) -> int:
    return min(MAX_THREADS, 1 + int(cpu_s // _CPU_S_PER_THREAD))


def _minutes(cpu_s: float, start_up: int) -> int:
    """Enough for one thread, since a scheduler may grant fewer than were asked for."""
    return start_up + math.ceil(_SLOW_NODE * cpu_s / 60)
