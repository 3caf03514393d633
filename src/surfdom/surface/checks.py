"""Checking and measuring a mesh that we made."""

from dataclasses import dataclass

import numpy as np

from surfdom.datatypes.mesh import Mesh
from surfdom.errors import StructureError
from surfdom.surface.geometry import count_outside
from surfdom.surface.topology import is_closed_manifold, piece_of_each_face


@dataclass(frozen=True)
class Measures:
    vertices: int
    faces: int
    pieces: int
    area: float
    volume: float


def check_surface(mesh: Mesh, atoms: np.ndarray) -> Measures:
    """Measure a mesh that is finite, closed, manifold and outward, with every atom inside."""
    if not np.isfinite(mesh.vertices).all():
        raise StructureError("surface", "the mesh has coordinates that are not finite")
    if not is_closed_manifold(mesh):
        raise StructureError("surface", "the mesh is not a closed manifold")
    if mesh.volume <= 0:
        raise StructureError("surface", "the mesh faces inward")
    outside = count_outside(mesh, atoms)
    if outside:
        raise StructureError("surface", f"{outside} of {len(atoms)} atoms lie outside the mesh")
    pieces = int(piece_of_each_face(mesh).max()) + 1
    return Measures(len(mesh.vertices), len(mesh.faces), pieces, round(mesh.area, 1), round(mesh.volume, 1))
