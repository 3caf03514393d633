"""The built-in methods, listed without importing them so that planning a workflow stays quick."""

import importlib
import importlib.util
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from surfdom.common.errors import InputError
from surfdom.common.install import source_digest
from surfdom.methods.base import Method

INSTALL_TORCH = "install it with `pip install torch`, or conda-forge's pytorch-cpu"
BOTH_TRACKS = ("shape", "electro")


@dataclass(frozen=True)
class MethodInfo:
    implementation: str  # "module:Class", below surfdom.methods
    sources: tuple[str, ...]  # files and folders below surfdom/methods whose edit outdates its results
    tracks: tuple[str, ...] = ("shape",)
    learns_from: Literal["nothing", "collection", "training"] = "nothing"
    needs_torch: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)  # defaults for the config's method_options
    # Measured costs, from which the rules ask a cluster for time and memory.
    cpu_s_per_surface: float = 0.5
    cpu_s_per_pair: float = 0.0
    learning_cpu_s_per_surface: float = 0.0
    memory_mb: int = 1000

    @property
    def code_digest(self) -> str:
        return source_digest(*(f"methods/{source}" for source in self.sources))

    @property
    def is_installed(self) -> bool:
        return not self.needs_torch or importlib.util.find_spec("torch") is not None


METHODS: dict[str, MethodInfo] = {
    "volume": MethodInfo("volume:Volume", ("volume.py",), cpu_s_per_surface=0.1),
}


def method_info(name: str) -> MethodInfo:
    if name not in METHODS:
        raise InputError(f"unknown method '{name}'; the built-in ones are {', '.join(METHODS)}")
    return METHODS[name]


def check_usable(name: str, options: Mapping[str, Any]) -> None:
    info = method_info(name)
    if not info.is_installed:
        raise InputError(f"the method {name} needs PyTorch; {INSTALL_TORCH}")
    for key in options:
        if key not in info.options:
            known = ", ".join(info.options) or "none"
            raise InputError(f"the method {name} has no option '{key}' (its options: {known})")


def create_method(
    name: str, track: str = "shape", seed: int = 0, options: Mapping[str, Any] | None = None
) -> Method:
    check_usable(name, options or {})
    info = METHODS[name]
    if track not in info.tracks:
        raise InputError(f"the method {name} has no {track} track")
    module, class_name = info.implementation.split(":")
    implementation = getattr(importlib.import_module(f"surfdom.methods.{module}"), class_name)
    return implementation(track, seed, {**info.options, **(options or {})})
