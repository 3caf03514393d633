"""Point clouds from meshes."""

from itertools import combinations

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from surfdom.datatypes.mesh import Mesh

_OVERSAMPLING = 5


def principal_axes(points: np.ndarray) -> np.ndarray:
    """A rotation whose columns are the points' axes, longest last. Any two of them may be reversed."""
    axes = np.linalg.eigh(np.cov(points.T))[1]
    return axes * np.sign(np.linalg.det(axes))


def area_samples(mesh: Mesh, count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Random points, uniform in area, and the normals of their faces."""
    rng = np.random.default_rng(seed)
    faces = rng.choice(len(mesh.faces), count, p=mesh.face_areas / mesh.face_areas.sum())
    points = np.einsum("ij,ijk->ik", rng.dirichlet(np.ones(3), count), mesh.vertices[mesh.faces[faces]])
    return points, mesh.face_vectors[faces] / mesh.face_areas[faces, None]


def poisson_disk_samples(mesh: Mesh, count: int, seed: int) -> np.ndarray:
    """Exactly `count` well-spaced points, by sample elimination (Yuksel, Comput Graph Forum 34:25, 2015)."""
    points, _ = area_samples(mesh, _OVERSAMPLING * count, seed)
    reach = 2 * np.sqrt(mesh.area / count / (2 * np.sqrt(3)))
    pairs = KDTree(points).query_pairs(reach, output_type="ndarray")
    here, there = np.vstack([pairs, pairs[:, ::-1]]).T
    nearest = 0.65 * reach * (1 - _OVERSAMPLING**-1.5)
    distances = np.maximum(np.linalg.norm(points[here] - points[there], axis=1), nearest)
    graph = csr_array(((1 - distances / reach) ** 8, (here, there)), shape=(len(points),) * 2)
    crowding = graph.sum(axis=1)
    for _ in range(len(points) - count):
        worst = crowding.argmax()
        row = slice(graph.indptr[worst], graph.indptr[worst + 1])
        crowding[graph.indices[row]] -= graph.data[row]
        crowding[worst] = -np.inf
    return points[np.isfinite(crowding)]


def minimum_bounding_sphere(points: np.ndarray) -> tuple[np.ndarray, float]:
    """The exact centre and radius. The farthest point joins the sphere's support until none lies outside."""
    support, centre, radius = points[:1], points[0], 0.0
    while True:
        distances = np.linalg.norm(points - centre, axis=1)
        if distances.max() <= radius * (1 + 1e-9):
            return centre, radius
        newest = points[distances.argmax()]
        held = np.vstack([newest, support])
        subsets = [
            np.vstack([newest, *others]) for size in (1, 2, 3) for others in combinations(support, size)
        ]
        centres = np.array([_circumcentre(subset) for subset in subsets])
        radii = np.linalg.norm(held - centres[:, None], axis=2).max(axis=1)
        best = np.flatnonzero(radii <= radii.min() * (1 + 1e-12))[0]
        if radii[best] <= radius:
            return centre, float(distances.max())
        support, centre, radius = subsets[best], centres[best], float(radii[best])


def _circumcentre(corners: np.ndarray) -> np.ndarray:
    edges = corners[1:] - corners[0]
    return corners[0] + np.linalg.lstsq(2 * edges, (edges**2).sum(axis=1))[0]
