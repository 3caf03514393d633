"""The built-in methods, listed without importing them so that planning a workflow stays quick."""

import importlib
import importlib.util
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, cast

from surfdom.cache.code import code_digest
from surfdom.errors import InputError
from surfdom.methods.base import Method
from surfdom.methods.poses import PoseMethod
from surfdom.system.files import short_digest

INSTALL_TORCH = "install conda-forge's pytorch-cpu, or run `pip install torch`"
BOTH_TRACKS = ("shape", "electro")
MAX_ITERATIONS = 10


@dataclass(frozen=True)
class Option:
    """A whole-number setting under the configuration's `method_options`."""

    default: int
    least: int
    most: int


@dataclass(frozen=True)
class MethodInfo:
    implementation: str  # "module:Class", below surfdom.methods
    tracks: tuple[str, ...] = ("shape",)
    learns_from: Literal["nothing", "collection", "training"] = "nothing"
    needs_torch: bool = False
    finds_poses: bool = False  # it is a PoseMethod
    options: Mapping[str, Option] = field(default_factory=dict)
    # Measured costs, from which the rules ask a cluster for threads, time and memory.
    cpu_s_per_surface: float = 0.1
    cpu_s_per_pair: float = 0.0
    learning_cpu_s_per_surface: float = 0.0  # for each epoch, if it has epochs
    memory_mb: int = 1000

    @property
    def module(self) -> str:
        return f"surfdom.methods.{self.implementation.partition(':')[0]}"

    @property
    def uses_collection(self) -> bool:
        """A pair's value depends on the other targets, though on no label."""
        return self.learns_from == "collection" or "iterations" in self.options

    @property
    def is_installed(self) -> bool:
        return not self.needs_torch or importlib.util.find_spec("torch") is not None

    def with_defaults(self, options: Mapping[str, Any]) -> dict[str, Any]:
        return {**{name: option.default for name, option in self.options.items()}, **options}


def _epochs(default: int) -> dict[str, Option]:
    return {"epochs": Option(default, 1, 100_000)}


METHODS: dict[str, MethodInfo] = {
    "volume": MethodInfo("volume:Volume"),
    "3dzd": MethodInfo("zernike:Zernike", BOTH_TRACKS, cpu_s_per_surface=0.3),
    "3dzd-net": MethodInfo(
        "networks.zernike_net:ZernikeNet",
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
        learns_from="collection",
        needs_torch=True,
        options=_epochs(150),
        cpu_s_per_surface=0.15,
        learning_cpu_s_per_surface=0.03,
        memory_mb=2000,
    ),
    "appfd": MethodInfo(
        "appfd:Appfd",
        learns_from="collection",
        cpu_s_per_surface=0.3,
        learning_cpu_s_per_surface=0.1,
        memory_mb=2000,
    ),
    "pwksm": MethodInfo(
        "pwksm:Pwksm",
        options={"vertices": Option(3000, 500, 20_000)},
        cpu_s_per_surface=0.7,
        cpu_s_per_pair=0.02,
        memory_mb=1500,
    ),
    "dgcnn": MethodInfo(
        "networks.dgcnn:Dgcnn",
        learns_from="training",
        needs_torch=True,
        options=_epochs(60),
        cpu_s_per_surface=0.2,
        learning_cpu_s_per_surface=0.1,
        memory_mb=2000,
    ),
    "fit": MethodInfo("fit:Fit", BOTH_TRACKS, finds_poses=True, cpu_s_per_surface=0.3, cpu_s_per_pair=0.015),
    "fit-profile": MethodInfo(
        "fit:Fit",
        BOTH_TRACKS,
        finds_poses=True,
        options={"iterations": Option(3, 2, MAX_ITERATIONS)},
        cpu_s_per_surface=0.3,
        cpu_s_per_pair=0.04,
    ),
}


def method_info(name: str) -> MethodInfo:
    if name not in METHODS:
        raise InputError(f"unknown method '{name}'; the built-in ones are {', '.join(METHODS)}")
    return METHODS[name]


def what_it_uses(name: str, kind: str) -> str:
    """Besides the two surfaces of a pair, as `Submission.uses` has it."""
    if kind != "method" or name not in METHODS:
        return "atoms" * (kind == "reference")
    return (
        "collection"
        if METHODS[name].uses_collection
        else "training" * (METHODS[name].learns_from == "training")
    )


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
    implementation = getattr(importlib.import_module(info.module), info.implementation.partition(":")[2])
    return implementation(track, seed, info.with_defaults(options or {}))


def create_pose_method(name: str, track: str = "shape") -> PoseMethod:
    check_finds_poses(name)
    return cast(PoseMethod, create_method(name, track))


def check_finds_poses(name: str) -> None:
    if not method_info(name).finds_poses:
        able = " and ".join(other for other, info in METHODS.items() if info.finds_poses)
        raise InputError(
            f"the method {name} finds no poses, which an index, --site, --near, --iterations, "
            f"--superposed and --html need; {able} do"
        )


def method_digest(name: str, track: str, seed: int, options: Mapping[str, Any]) -> str:
    """Of all that decides a method's results but its meshes."""
    code = code_digest(METHODS[name].module, "surfdom.methods.runner")
    return short_digest([name, track, seed, METHODS[name].with_defaults(options), code])
