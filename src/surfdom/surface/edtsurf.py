"""The solvent-excluded surface from the EDTSurf program, which ignores hydrogens."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from surfdom.datatypes.chain import Chain
from surfdom.datatypes.mesh import Mesh
from surfdom.errors import InputError, ProgramError
from surfdom.formats.meshes import read_mesh
from surfdom.surface.geometry import count_outside, outer_pieces
from surfdom.surface.settings import SurfaceSettings
from surfdom.system.programs import Program, last_line

EDTSURF = Program("EDTSurf", "install Debian's or Ubuntu's package edtsurf")
_OUTER_ONLY, _WITH_CAVITIES = "2", "1"


def edtsurf_surface(
    chain: Chain, settings: SurfaceSettings, scratch: Path, time_limit_s: float
) -> tuple[Mesh, float]:
    """The outer surface of every piece of the chain, and the voxels per Å that were used."""
    heavy = chain.subset(chain.is_heavy)
    # It sizes an atom by its name, and would skip mercury as a hydrogen. An oxygen is about an ion's size.
    named = replace(heavy, atom_names=np.where(heavy.is_ion, "O", heavy.atom_names))
    (scratch / "atoms.pdb").write_text(named.pdb_text())
    mesh, scale = _run(_OUTER_ONLY, settings, scratch, time_limit_s)
    if count_outside(mesh, heavy.coordinates):
        # For EDTSurf, "outer" is whichever component holds its first triangle. It turns the rest inward.
        mesh, scale = _run(_WITH_CAVITIES, settings, scratch, time_limit_s)
        mesh = outer_pieces(mesh)
    return mesh, scale


def _run(
    components: str, settings: SurfaceSettings, scratch: Path, time_limit_s: float
) -> tuple[Mesh, float]:
    name = f"surface{components}"
    options = ["-t", "1", "-h", components, "-p", str(settings.probe_radius), "-f", str(settings.scale)]
    output = EDTSURF.run(["-i", "atoms.pdb", "-o", name, *options], scratch, time_limit_s)
    scale = re.search(r"scale factor\s+([\d.]+)", output)
    if scale is None:
        raise ProgramError(f"EDTSurf built no surface: {last_line(output)}")
    try:
        return read_mesh(scratch / f"{name}.ply"), float(scale[1])
    except InputError as error:
        raise ProgramError(f"EDTSurf left no whole mesh: {error}") from None
