"""The built-in methods, listed without importing them so that planning a workflow stays quick."""

import importlib
import importlib.util
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from surfdom.errors import InputError
from surfdom.methods.base import Method
from surfdom.system.install import source_digest

INSTALL_TORCH = "install conda-forge's pytorch-cpu, or run `pip install torch`"
BOTH_TRACKS = ("shape", "electro")


@dataclass(frozen=True)
class Option:
    """A whole-number setting under the configuration's `method_options`."""

    default: int
    least: int
    most: int


@dataclass(frozen=True)
class MethodInfo:
    implementation: str  # "module:Class", below surfdom.methods
    sources: tuple[str, ...]  # files and folders below surfdom/methods whose edit outdates its results
    tracks: tuple[str, ...] = ("shape",)
    learns_from: Literal["nothing", "collection", "training"] = "nothing"
    needs_torch: bool = False
    options: Mapping[str, Option] = field(default_factory=dict)
    # Measured costs, from which the rules ask a cluster for threads, time and memory.
    cpu_s_per_surface: float = 0.1
    cpu_s_per_pair: float = 0.0
    learning_cpu_s_per_surface: float = 0.0  # for each epoch, if it has epochs
    memory_mb: int = 1000

    @property
    def code_digest(self) -> str:
        return source_digest("datatypes/mesh.py", *(f"methods/{source}" for source in self.sources))

    @property
    def is_installed(self) -> bool:
        return not self.needs_torch or importlib.util.find_spec("torch") is not None

    def with_defaults(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {**{name: option.default for name, option in self.options.items()}, **options}


def _epochs(default: int) -> dict[str, Option]:
    return {"epochs": Option(default, 1, 100_000)}


METHODS: dict[str, MethodInfo] = {
    "volume": MethodInfo("volume:Volume", ("volume.py",)),
    "3dzd": MethodInfo("zernike:Zernike", ("zernike.py", "vectors.py"), BOTH_TRACKS, cpu_s_per_surface=0.3),
    "3dzd-net": MethodInfo(
        "networks.zernike_net:ZernikeNet",
        ("networks/zernike_net.py", "networks/training.py", "zernike.py", "vectors.py", "models.py"),
        BOTH_TRACKS,
        learns_from="training",
        needs_torch=True,
        options=_epochs(60),
        cpu_s_per_surface=0.3,
        learning_cpu_s_per_surface=0.005,
        memory_mb=1500,
    ),
    "proteinnet": MethodInfo(
        "networks.proteinnet:ProteinNet",
        ("networks/proteinnet.py", "networks/training.py", "sampling.py", "vectors.py", "models.py"),
        learns_from="collection",
        needs_torch=True,
        options=_epochs(150),
        cpu_s_per_surface=0.15,
        learning_cpu_s_per_surface=0.03,
        memory_mb=2000,
    ),
    "appfd": MethodInfo(
        "appfd:Appfd",
        ("appfd", "sampling.py", "vectors.py", "models.py"),
        learns_from="collection",
        cpu_s_per_surface=0.3,
        learning_cpu_s_per_surface=0.1,
        memory_mb=2000,
    ),
    "pwksm": MethodInfo(
        "pwksm:Pwksm",
        ("pwksm", "field.py", "../formats/meshlab.py", "../surface/geometry.py"),
        options={"vertices": Option(3000, 500, 20_000)},
        cpu_s_per_surface=0.7,
        cpu_s_per_pair=0.02,
        memory_mb=1500,
    ),
    "dgcnn": MethodInfo(
        "networks.dgcnn:Dgcnn",
        ("networks/dgcnn.py", "networks/training.py", "sampling.py", "vectors.py", "models.py"),
        learns_from="training",
        needs_torch=True,
        options=_epochs(60),
        cpu_s_per_surface=0.2,
        learning_cpu_s_per_surface=0.1,
        memory_mb=2000,
    ),
    "fit": MethodInfo(
        "fit:Fit", ("fit", "field.py"), BOTH_TRACKS, cpu_s_per_surface=0.3, cpu_s_per_pair=0.02
    ),
}


def method_info(name: str) -> MethodInfo:
    if name not in METHODS:
        raise InputError(f"unknown method '{name}'; the built-in ones are {', '.join(METHODS)}")
    return METHODS[name]


def check_usable(name: str) -> None:
    if not method_info(name).is_installed:
        raise InputError(f"the method {name} needs PyTorch; {INSTALL_TORCH}")


def check_options(name: str, options: Mapping[str, Any]) -> None:
    known = method_info(name).options
    for key, value in options.items():
        if key not in known:
            raise InputError(f"{name} has no option '{key}' (its options: {', '.join(known) or 'none'})")
        if type(value) is not int or not known[key].least <= value <= known[key].most:
            raise InputError(
                f"{name}'s option {key} should be a whole number from {known[key].least} to {known[key].most}"
            )


def create_method(
    name: str, track: str = "shape", seed: int = 0, options: Mapping[str, Any] | None = None
) -> Method:
    check_usable(name)
    check_options(name, options or {})
    info = METHODS[name]
    if track not in info.tracks:
        raise InputError(f"the method {name} has no {track} track")
    module, class_name = info.implementation.split(":")
    implementation = getattr(importlib.import_module(f"surfdom.methods.{module}"), class_name)
    return implementation(track, seed, info.with_defaults(options or {}))
