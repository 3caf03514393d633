"""The threads, memory and time that each job asks for, from the size of its input."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from surfdom.dataset.recipe import Recipe
from surfdom.methods.registry import METHODS, MethodInfo
from surfdom.system.files import file_name
from surfdom.workflow import paths
from surfdom.workflow.records import fetched_structure, stored

MAX_THREADS = 8
_CPU_S_PER_THREAD = 100  # less work than this does not repay another thread
_SLOW_NODE = 4  # times the measured cost
_CPU_S_PER_RESIDUE = 0.04
_UNKNOWN_METHOD = MethodInfo("", (), cpu_s_per_surface=5.0, memory_mb=4000)
_TMALIGN = MethodInfo("", (), cpu_s_per_surface=0.02, cpu_s_per_pair=0.01)


def more_on_retry(need: int | Callable[[Any], int]) -> Callable[[Any, int], int]:
    def resource(wildcards: Any, attempt: int) -> int:
        return (need(wildcards) if callable(need) else need) * 2 ** (attempt - 1)

    return resource


@dataclass(frozen=True)
class Needs:
    config: Mapping[str, Any]

    def preparation_mb(self, wildcards: Any) -> int:
        record = fetched_structure(wildcards.key)
        extent = np.array(record.get("extent", [0, 0, 0])) + 1.0
        return Recipe.from_config(self.config).memory_mb(extent, record.get("text_mb", 0))

    def preparation_minutes(self, wildcards: Any) -> int:
        record = fetched_structure(wildcards.key)
        return _minutes(_CPU_S_PER_RESIDUE * record.get("length", 0) + record.get("text_mb", 0), 2)

    def method_mb(self, wildcards: Any) -> int:
        threads = max(self.learning_threads(wildcards), self.comparison_threads(wildcards))
        return _info(wildcards).memory_mb + 600 * (threads - 1) + _size("datasets", "collection") // 2

    def learning_threads(self, wildcards: Any) -> int:
        return _threads(self._learning_cpu_s(wildcards))

    def learning_minutes(self, wildcards: Any) -> int:
        return _minutes(self._learning_cpu_s(wildcards), 5)

    def comparison_threads(self, wildcards: Any) -> int:
        return _threads(self._comparison_cpu_s(wildcards))

    def comparison_minutes(self, wildcards: Any) -> int:
        return _minutes(self._comparison_cpu_s(wildcards), 5)

    def report_threads(self, wildcards: Any) -> int:
        return _threads(20 * _size("datasets", "queries"))

    def _learning_cpu_s(self, wildcards: Any) -> float:
        info = _info(wildcards)
        epochs = info.with_defaults(self.config["method_options"].get(wildcards.method, {})).get("epochs", 1)
        surfaces = _size("training" if info.learns_from == "training" else "datasets", "collection")
        return surfaces * (info.cpu_s_per_surface + epochs * info.learning_cpu_s_per_surface)

    def _comparison_cpu_s(self, wildcards: Any) -> float:
        info, queries, items = _info(wildcards), _size("datasets", "queries"), _size("datasets", "collection")
        if wildcards.method in (file_name(entry["name"]) for entry in self.config["matrices"]):
            return 0.0
        return (queries + items) * info.cpu_s_per_surface + queries * items * info.cpu_s_per_pair


def _info(wildcards: Any) -> MethodInfo:
    return {**METHODS, "tmalign": _TMALIGN}.get(wildcards.method, _UNKNOWN_METHOD)


def _size(name: str, role: str) -> int:
    return sum(item["role"] == role for item in stored(paths.PLAN.format(set=name)).get("items", []))


def _threads(cpu_s: float) -> int:
    return min(MAX_THREADS, 1 + int(cpu_s // _CPU_S_PER_THREAD))


def _minutes(cpu_s: float, start_up: int) -> int:
    """Enough for one thread, since a scheduler may grant fewer than were asked for."""
    return start_up + math.ceil(_SLOW_NODE * cpu_s / 60)
