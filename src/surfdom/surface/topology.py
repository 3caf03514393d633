"""How a mesh's faces are joined. NumPy alone does it, since a library takes longer to import than to run."""

import numpy as np

from surfdom.datatypes.mesh import Mesh


def is_closed_and_oriented(mesh: Mesh) -> bool:
    """Whether each edge is run through as often in one direction as in the other."""
    here, there = directed_edges(mesh)
    return np.array_equal(np.sort(here << 32 | there), np.sort(there << 32 | here))


def is_closed_manifold(mesh: Mesh) -> bool:
    """Whether each edge joins two faces that agree, and the faces at each vertex form a single fan."""
    here, there = directed_edges(mesh)
    bits = len(here).bit_length()
    # With an edge's own number in the low bits, one plain sort orders the edges by vertex.
    order = np.sort(here << bits | np.arange(len(here))) & (2**bits - 1)
    first, second = there[order], np.roll(mesh.faces, -1, axis=1).ravel()[order]
    valences = np.bincount(here)
    starts = np.cumsum(valences) - valences
    for valence in np.flatnonzero(np.bincount(valences)[1:]) + 1:
        fans = starts[valences == valence] + np.arange(valence)[:, None]
        if valence < 3 or not _are_single_cycles(first[fans], second[fans]):
            return False
    return True


def piece_of_each_face(mesh: Mesh) -> np.ndarray:
    """Pieces are numbered from 0, in the order of their first vertices."""
    here, there = mesh.faces[:, :2].ravel(), mesh.faces[:, 1:].ravel()
    root = np.arange(len(mesh.vertices), dtype=mesh.faces.dtype)
    while len(here):
        root[np.maximum(here, there)] = np.minimum(here, there)
        while not np.array_equal(root, further := root.take(root)):
            root = further
        here, there = root.take(here), root.take(there)
        apart = here != there
        here, there = here[apart], there[apart]
    roots = root.take(mesh.faces[:, 0])
    return (np.cumsum(np.bincount(roots) > 0) - 1)[roots]


def directed_edges(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """Each corner of each face, and the corner before it."""
    return mesh.faces.astype(np.int64).ravel(), np.roll(mesh.faces, 1, axis=1).astype(np.int64).ravel()


def _are_single_cycles(starts: np.ndarray, ends: np.ndarray) -> bool:
    """A column is a vertex, and a row the two other corners of one of its faces."""
    current = ends[0]
    for _ in range(len(starts) - 1):
        following = starts == current
        if not np.all(following.sum(axis=0) == 1) or following[0].any():
            return False
        current = (ends * following).sum(axis=0)
    return np.array_equal(current, starts[0])
