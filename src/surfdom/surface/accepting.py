"""Accepting a mesh that a user brings."""

from pathlib import Path

import numpy as np

from surfdom.datatypes.mesh import Mesh
from surfdom.errors import InputError
from surfdom.formats.meshes import read_mesh
from surfdom.surface.mending import mended

MIN_VOLUME = 250.0  # Å³, a tripeptide. In nm, a protein of 2,000 residues encloses less.
MAX_EXTENT = 1000.0
MAX_VOLUME = 5e6  # Å³, more than a ribosome
MAX_AREA = 3e6  # Å²
MAX_BOX = 1e8  # Å³; methods lay a 1 Å grid over it


def read_surface(path: Path) -> Mesh:
    return usable_surface(read_mesh(path), path)


def usable_surface(mesh: Mesh, name: object) -> Mesh:
    """Accept a mesh in Å from any source, mended if need be."""
    if len(mesh.faces) == 0:
        kind = "a point cloud" if len(mesh.vertices) else "empty"
        raise InputError(f"{name}: it has no faces ({kind}); a closed triangle mesh is needed")
    mesh = mesh.with_faces(np.ones(len(mesh.faces), bool))
    if not all(np.isfinite(values).all() for values in (mesh.vertices, mesh.potential) if values is not None):
        raise InputError(f"{name}: some coordinates or potentials are not finite numbers")
    sides = np.ptp(mesh.vertices.astype(float), axis=0)
    try:
        if sides.max() <= MAX_EXTENT:
            if sides.prod() > MAX_BOX or mesh.area > MAX_AREA:
                raise ValueError(
                    f"it passes the limit of {MAX_BOX:,.0f} Å³ for its box or {MAX_AREA:,.0f} Å² of area"
                )
            mesh = mended(mesh)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    if sides.max() > MAX_EXTENT or not MIN_VOLUME <= mesh.volume <= MAX_VOLUME:
        raise InputError(
            f"{name}: it is {sides.max():.3g} units across, which with its volume is no protein in Å "
            f"({MIN_VOLUME:g} to {MAX_VOLUME:,.0f} Å³, at most {MAX_EXTENT:g} Å across); rescale it to Å"
        )
    return mesh
