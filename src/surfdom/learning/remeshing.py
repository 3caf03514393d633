"""An even mesh of a given number of vertices, closed and manifold."""

import numpy as np
from scipy.spatial import KDTree
from skimage.measure import marching_cubes

from surfdom.datatypes.mesh import Mesh
from surfdom.errors import ProgramError
from surfdom.formats import meshlab
from surfdom.methods.field import Grid, blurred
from surfdom.surface.geometry import outer_pieces
from surfdom.surface.topology import is_closed_manifold, piece_of_each_face

_VOXELS_PER_EDGE = 1.7
_SURPLUS = 1.04  # even remeshing only aims at a count, and decimation then meets it
_LEAST_PIECE = 12  # vertices
_FITTING_ROUNDS = 3
_BLURS = (0.45, 0.8, 1.2, 2.0)  # voxels; more closes the tunnels that a small budget cannot afford


def remeshed(mesh: Mesh, vertices: int) -> Mesh:
    """With the volume of the original, and without its potential."""
    for blur in _BLURS:
        light = _evened(
            _contour(mesh, _edge_length(mesh.area, vertices) / _VOXELS_PER_EDGE, blur, vertices), vertices
        )
        if len(light.vertices) <= vertices and is_closed_manifold(light):
            return _fitted(light, mesh)
    raise ProgramError(f"no closed mesh of {vertices} vertices could be made; allow more")


def _fitted(light: Mesh, full: Mesh) -> Mesh:
    """Chords cut off bumps and bridge grooves, so vertices move until their faces straddle the surface."""
    stride = 1 + len(full.vertices) // (20 * len(light.vertices))
    points, normals = full.vertices[::stride], full.vertex_normals[::stride]
    tree, corners = KDTree(points, compact_nodes=False, balanced_tree=False), light.faces.ravel()
    limit = 0.1 * _edge_length(light.area, len(light.vertices))
    for _ in range(_FITTING_ROUNDS):
        centres = light.vertices[light.faces].mean(axis=1)
        nearest = tree.query(centres)[1]
        gaps = np.einsum("ij,ij->i", points[nearest] - centres, normals[nearest])
        gaps *= np.einsum("ij,ij->i", light.face_vectors, normals[nearest]) > 0  # not the far side of a cleft
        light = _swollen(
            light, np.clip(np.bincount(corners, np.repeat(gaps, 3)) / np.bincount(corners), -limit, limit)
        )
    for _ in range(2):
        light = _swollen(light, np.full(len(light.vertices), (full.volume - light.volume) / light.area))
    return light


def _swollen(mesh: Mesh, distances: np.ndarray) -> Mesh:
    return Mesh((mesh.vertices + distances[:, None] * mesh.vertex_normals).astype(np.float32), mesh.faces)


def _edge_length(area: float, vertices: float) -> float:
    return float(np.sqrt(area / vertices * 2 / np.sqrt(3)))


def _contour(mesh: Mesh, spacing: float, blur: float, vertices: int) -> Mesh:
    """Going through a grid costs a tenth of what simplifying the full mesh would."""
    scaled = Mesh(mesh.vertices / np.float32(spacing), mesh.faces)
    grid = Grid.around(scaled)
    corners, faces, _, _ = marching_cubes(blurred(grid.signed_distances(scaled), blur), 1e-4)
    positions = spacing * ((corners - grid.anchor) @ grid.axes + grid.centroid)
    contour = outer_pieces(Mesh(positions.astype(np.float32), faces.astype(np.int32)))
    pieces = piece_of_each_face(contour)
    areas = np.bincount(pieces, contour.face_areas)
    return contour.with_faces(areas[pieces] >= min(areas.max(), _LEAST_PIECE * contour.area / vertices))


def _evened(mesh: Mesh, vertices: int) -> Mesh:
    length = _edge_length(0.94 * mesh.area, _SURPLUS * vertices)
    light = meshlab.remesh_evenly(mesh, length)
    if not vertices <= len(light.vertices) <= 1.15 * vertices:
        light = meshlab.remesh_evenly(mesh, length * np.sqrt(len(light.vertices) / (1.07 * vertices)))
    euler = len(light.vertices) - len(light.faces) // 2
    return meshlab.decimate(light, max(2 * (vertices - euler), 4))
