"""What lies inside a closed mesh, and which of its pieces lie inside others."""

import numpy as np

from surfdom.datatypes.mesh import Mesh
from surfdom.surface import rays
from surfdom.surface.topology import piece_of_each_face


def count_outside(mesh: Mesh, atoms: np.ndarray) -> int:
    """Each atom is judged on the nearest ray, which passes well within its radius."""
    depths = rays.cast(mesh.vertices, mesh.faces).depths(rays.nearest_rays(atoms), atoms[:, 2])
    return int(np.count_nonzero(depths != 1))


def outer_pieces(mesh: Mesh) -> Mesh:
    """The pieces that lie inside no other, turned outward. A speck that slips between the rays is dropped."""
    piece_of_face = piece_of_each_face(mesh)
    volumes = np.bincount(piece_of_face, mesh.face_volumes)
    faces = np.where(volumes[piece_of_face, None] < 0, mesh.faces[:, ::-1], mesh.faces)
    outward = Mesh(mesh.vertices, faces, mesh.potential)
    crossings = rays.cast(outward.vertices, outward.faces)
    exits = np.flatnonzero(crossings.leaves > 0)
    in_open = exits[crossings.depths(crossings.rays[exits], crossings.z[exits]) == 0]
    is_outer = np.bincount(piece_of_face[crossings.face[in_open]], minlength=len(volumes)) > 0
    return outward.with_faces(is_outer[piece_of_face])
