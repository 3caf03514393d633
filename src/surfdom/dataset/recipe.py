"""All the settings that decide a prepared structure's bytes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from surfdom.electrostatics.apbs import APBS
from surfdom.electrostatics.multivalue import MULTIVALUE
from surfdom.electrostatics.settings import ElectrostaticsSettings
from surfdom.structure.protonate import ProtonationSettings
from surfdom.surface.edtsurf import EDTSURF
from surfdom.surface.settings import SurfaceSettings
from surfdom.system.programs import Program

# An edit to one of these outdates prepared structures.
PREPARATION_CODE = (
    "datatypes/chain.py",
    "datatypes/mesh.py",
    "formats/ply.py",
    "datatypes/residues.py",
    "structure",
    "surface",
    "electrostatics",
    "dataset/prepare.py",
)


def recipe_keys(config: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a configuration that a recipe is made from."""
    keys = {name: config[name] for name in ("protonation", "surface", "ply_format")}
    keys["structures"] = {"max_rebuilt_share": config["structures"]["max_rebuilt_share"]}
    keys["tracks"] = [track for track in ("shape", "electro") if track in config["tracks"]]
    if "electro" in config["tracks"]:
        keys["electrostatics"] = config["electrostatics"]
    return keys


@dataclass(frozen=True)
class Recipe:
    max_rebuilt_share: float
    protonation: ProtonationSettings
    surface: SurfaceSettings
    electrostatics: ElectrostaticsSettings | None
    ascii_ply: bool

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> "Recipe":
        with_potential = "electro" in config["tracks"]
        return cls(
            config["structures"]["max_rebuilt_share"],
            ProtonationSettings(**config["protonation"]),
            SurfaceSettings(**config["surface"]),
            ElectrostaticsSettings(**config["electrostatics"]) if with_potential else None,
            config["ply_format"] == "ascii",
        )

    @property
    def programs(self) -> list[Program]:
        needed = [EDTSURF] if self.surface.engine == "edtsurf" else []
        if self.electrostatics is not None:
            needed += [APBS, MULTIVALUE] if self.electrostatics.sampler == "multivalue" else [APBS]
        return needed

    def memory_mb(self, extent: np.ndarray, text_mb: float) -> int:
        """What preparing atoms of this extent, from a file of this size, is expected to need."""
        surface = 12e-6 * self.surface.voxels_for(extent)
        apbs = 0.0
        if self.electrostatics is not None:
            apbs = self.electrostatics.box_for(extent, extent + 20).memory_mb
        return round(500 + 25 * text_mb + surface + apbs)
