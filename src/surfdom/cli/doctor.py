"""What is installed, and how to get what is not."""

from surfdom import __version__
from surfdom.cache.code import library_version
from surfdom.electrostatics.apbs import APBS
from surfdom.electrostatics.multivalue import MULTIVALUE
from surfdom.errors import ProgramError
from surfdom.formats import meshlab
from surfdom.methods.registry import INSTALL_TORCH
from surfdom.preparation.stages import STAGES
from surfdom.surface.edtsurf import EDTSURF

_OPTIONAL_FOR = {
    EDTSURF.name: "surface.engine: edtsurf",
    MULTIVALUE.name: "electrostatics.sampler: multivalue",
    "torch": "the neural networks",
}


def examine() -> tuple[list[str], bool]:
    """A line for each program and library, and whether a default build has all that it needs."""
    found = {"surfdom": __version__}
    advice = {}
    for program in (APBS, EDTSURF, MULTIVALUE):
        advice[program.name] = program.install
        if program.find() is not None:
            found[program.name] = f"{program.version()} at {program.find()}"
    libraries = (name for stage in STAGES.values() for name in stage.libraries)
    for name in ("snakemake", *libraries, "pymeshlab", "numba", "tmtools", "torch"):
        advice[name] = INSTALL_TORCH if name == "torch" else f"run `pip install {name}`"
        if version := library_version(name):
            found[name] = version
    try:
        meshlab.library()
    except ProgramError as error:
        found.pop("pymeshlab", None)
        advice["pymeshlab"] = str(error)

    lines = []
    for name in ("surfdom", *advice):
        need = f"missing, and needed only for {_OPTIONAL_FOR[name]}" if name in _OPTIONAL_FOR else "MISSING"
        lines.append(f"{name:14}{found.get(name) or f'{need}: {advice[name]}'}")
    return lines, all(name in found or name in _OPTIONAL_FOR for name in advice)
