"""The stages as a table, listed without importing them so that each job loads only its own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from surfdom.electrostatics.apbs import APBS
from surfdom.electrostatics.multivalue import MULTIVALUE
from surfdom.preparation.product import Atoms, Potential, Surface
from surfdom.surface.edtsurf import EDTSURF
from surfdom.system.programs import Program

_FOR_CLEANING = ("max_rebuilt_share", "keep_metals", "min_plddt")
_WHOLE_NUMBERS = ("max_box", "max_memory_mb")


@dataclass(frozen=True)
class Stage:
    module: str
    section: str  # of the configuration
    after: tuple[str, ...]  # the stages whose products it takes
    product: type[Atoms] | type[Surface] | type[Potential]
    libraries: tuple[str, ...]  # those that a manifest names

    @property
    def run(self) -> Callable[..., Any]:
        return import_module(self.module).run


STAGES = {
    "cleaned": Stage(
        "surfdom.preparation.cleaning", "structures", (), Atoms, ("biopython", "pdb2pqr", "numpy")
    ),
    "protonated": Stage(
        "surfdom.preparation.protonation", "protonation", ("cleaned",), Atoms, ("pdb2pqr", "propka")
    ),
    "surfaces": Stage("surfdom.preparation.surface", "surface", ("protonated",), Surface, ("scikit-image",)),
    "potentials": Stage(
        "surfdom.preparation.potential", "electrostatics", ("protonated", "surfaces"), Potential, ()
    ),
}


def stage_settings(config: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The settings of each stage that a configuration calls for."""
    sections = {**config, "structures": {key: config["structures"][key] for key in _FOR_CLEANING}}
    wanted = (name for name in STAGES if name != "potentials" or "electro" in config["tracks"])
    return {
        name: {key: _one_spelling(key, value) for key, value in sections[STAGES[name].section].items()}
        for name in wanted
    }


def programs_of(stage: str, settings: Mapping[str, Any]) -> list[Program]:
    if stage == "potentials":
        return [APBS, MULTIVALUE] if settings["sampler"] == "multivalue" else [APBS]
    return [EDTSURF] if settings.get("engine") == "edtsurf" else []


def require_programs(config: Mapping[str, Any]) -> None:
    for stage, settings in stage_settings(config).items():
        for program in programs_of(stage, settings):
            program.require()


def _one_spelling(key: str, value: Any) -> Any:
    """pH 7 and pH 7.0 are one setting."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return int(value) if key in _WHOLE_NUMBERS else float(value)
    return value
