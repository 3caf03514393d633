"""From a surface without tunnels to the sphere, and from there to planar maps."""

import numpy as np
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from surfdom.datatypes.mesh import Mesh
from surfdom.methods.pwksm.spectrum import laplacian

STEP_DEGREES = 15
POLES = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1], [1, 1, -1], [1, -1, 1], [-1, 1, 1]])


def conformal_sphere(mesh: Mesh) -> np.ndarray:
    """Each vertex's place on the unit sphere, balanced by area and turned to follow the mesh's own axes."""
    plane = _unsheared(mesh, _flattened(mesh))
    weights = mesh.vertex_areas / mesh.area
    plane -= np.median(plane, axis=0)
    plane /= np.median(np.linalg.norm(plane, axis=1))
    squares = (plane**2).sum(axis=1, keepdims=True)
    sphere = _balanced(np.hstack([2 * plane, squares - 1]) / (squares + 1), weights)
    if Mesh(sphere, mesh.faces).volume < 0:
        sphere = -sphere
    return Rotation.align_vectors(mesh.vertices - weights @ mesh.vertices, sphere, weights)[0].apply(sphere)


def planar_maps(sphere: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each of the POLES, the values interpolated on a grid of latitude and longitude."""
    theta, phi = np.radians(np.mgrid[0:180:STEP_DEGREES, 0:360:STEP_DEGREES] + STEP_DEGREES / 2)
    grid = np.stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)], axis=-1)
    turns = np.array([Rotation.align_vectors(pole, [0, 0, 1])[0].as_matrix() for pole in POLES])
    distances, nearest = KDTree(sphere).query(np.einsum("pij,abj->pabi", turns, grid), 3)
    weights = 1 / (distances + 1e-9)
    return np.einsum("pabk,pabke->pabe", weights / weights.sum(axis=-1, keepdims=True), values[nearest])


def _flattened(mesh: Mesh) -> np.ndarray:
    """The conformal map to the plane with its pole in one face (Angenent et al., IEEE TMI 18:700, 1999)."""
    corners = mesh.vertices[mesh.faces].astype(float)
    opposite = np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)
    regularity = mesh.face_areas / (opposite**2).sum(axis=(1, 2))
    # Far from the middle, the rest of an elongated surface would be squeezed below rounding error.
    off_centre = np.linalg.norm(corners[:, 0] - mesh.vertices.mean(axis=0), axis=1)
    face = np.argmax(regularity * (off_centre <= np.quantile(off_centre, 0.25)))
    along = opposite[face, 0] / np.linalg.norm(opposite[face, 0])
    across = np.cross(mesh.face_vectors[face] / mesh.face_areas[face], along)
    dipoles = np.zeros((len(mesh.vertices), 2))
    dipoles[mesh.faces[face]] = opposite[face] @ np.column_stack([along, across])
    stiffness = laplacian(mesh)[0].tocsc()
    return np.vstack([np.zeros(2), splu(stiffness[1:, 1:]).solve(dipoles[1:])])


def _unsheared(mesh: Mesh, plane: np.ndarray) -> np.ndarray:
    """Undo the one shear of the whole plane that irregular triangles around the pole leave."""
    sides = mesh.vertices[mesh.faces[:, 1:]] - mesh.vertices[mesh.faces[:, :1]]
    a = np.linalg.norm(sides[:, 0], axis=1) + 1e-12
    b = (
        (sides[:, 0] * sides[:, 1]).sum(axis=1) + 2j * mesh.face_areas
    ) / a  # each face in a plane of its own
    z = plane @ [1, 1j]
    u, v = (z[mesh.faces[:, 1:]] - z[mesh.faces[:, :1]]).T
    keeping, mirroring = v * a - u * b.conj(), u * b - v * a
    if np.median(np.abs(mirroring) - np.abs(keeping)) > 0:
        return _unsheared(mesh, plane * [1, -1])
    shears = mirroring / (keeping.conj() - 1e-30)
    z += complex(np.median(shears.real), np.median(shears.imag)) * z.conj()
    return np.column_stack([z.real, z.imag])


def _balanced(sphere: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The Möbius transformation that puts the centre of mass at the origin (Baden et al., SGP 2018)."""
    for _ in range(100):
        centre = weights @ sphere
        if np.linalg.norm(centre) < 1e-8:
            break
        step = -np.linalg.solve(2 * (np.eye(3) - (sphere.T * weights) @ sphere) + 1e-9 * np.eye(3), centre)
        step *= min(1, 0.3 / np.linalg.norm(step))
        shifted = sphere + step
        sphere = (1 - step @ step) * shifted / (shifted**2).sum(axis=1, keepdims=True) + step
    return sphere
