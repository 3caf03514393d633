"""A light copy of a surface, and a skin without tunnels to carry it onto the sphere."""

import numpy as np
from scipy import ndimage
from skimage.measure import marching_cubes

from surfdom.datatypes.mesh import Mesh
from surfdom.formats import meshlab
from surfdom.methods import field
from surfdom.surface.geometry import outer_pieces
from surfdom.surface.topology import piece_of_each_face

_BLUR = 0.7  # Å
_FIRST_OFFSET, _OFFSET_GROWTH = 2.0, 1.3  # Å
_LEAST_PIECE = 0.02  # of the area


def light_copy(mesh: Mesh, vertices: int) -> Mesh:
    """The surface on a 1 Å grid along its principal axes, decimated. Crumbs and cavities are dropped."""
    distances = field.Grid.around(mesh).signed_distances(mesh)
    copy = _outer_contour(field.blurred(distances, _BLUR), 0.0)
    piece = piece_of_each_face(copy)
    areas = np.bincount(piece, copy.face_areas)
    return meshlab.decimate(copy.with_faces(areas[piece] >= _LEAST_PIECE * areas.max()), 2 * vertices)


def is_sphere_like(mesh: Mesh) -> bool:
    """One closed piece without tunnels."""
    return 2 * len(mesh.vertices) - len(mesh.faces) == 4 and piece_of_each_face(mesh).max() == 0


def sphere_like_skin(mesh: Mesh) -> Mesh:
    """The mesh itself if it has no tunnels, or else the closest offset surface that spans them all."""
    skin, offset = mesh, _FIRST_OFFSET
    points = np.vstack([mesh.vertices, mesh.vertices[mesh.faces].mean(axis=1)])
    while not is_sphere_like(skin):
        spacing = max(offset / 4, np.sqrt(mesh.area / len(mesh.vertices)))
        origin = points.min(axis=0) - offset - 4 * spacing
        empty = np.ones(np.ceil((points.max(axis=0) + offset - origin) / spacing + 5).astype(int), bool)
        empty[tuple(np.rint((points - origin) / spacing).astype(int).T)] = False
        distances = ndimage.distance_transform_edt(empty)
        contour = _outer_contour(field.blurred(distances, 0.7), offset / spacing)
        skin = Mesh((contour.vertices * spacing + origin).astype(np.float32), contour.faces)
        offset *= _OFFSET_GROWTH
    return skin


def _outer_contour(distances: np.ndarray, level: float) -> Mesh:
    vertices, faces, _, _ = marching_cubes(distances, max(level, distances.min() + 0.3) + 1e-4)
    return outer_pieces(Mesh(vertices, faces.astype(np.int32)))
