"""What lies inside a closed mesh, and the pieces that it consists of."""

import numpy as np

from surfdom.datatypes.mesh import Mesh

# Rays start slightly aside, so that none passes exactly through an edge of a mesh made on a lattice.
_ASIDE = np.array([1.2345e-5, 2.7183e-5, 0])


def winding_numbers(mesh: Mesh, points: np.ndarray) -> np.ndarray:
    """1 for a point inside an outward-facing surface and 0 outside, by the faces that lie above it."""
    points = points + _ASIDE
    corners = [mesh.vertices[:, :2].take(corner, axis=0) for corner in mesh.faces.T]
    low, high = np.minimum.reduce(corners), np.maximum.reduce(corners)
    cell = float((high - low).max()) * 1.001

    def cell_keys(xy: np.ndarray) -> np.ndarray:
        index = np.floor(xy / cell).astype(np.int64)
        return index[:, 0] * 2**20 + index[:, 1]

    # A face is filed under the cell of its low corner, so it can cover only that cell and the next three.
    keys = cell_keys(low)
    order = np.argsort(keys)
    keys = keys[order]
    result = np.zeros(len(points), int)
    for shift in (0, 2**20):
        wanted = cell_keys(points) - shift
        first = np.searchsorted(keys, wanted - 1)
        counts = np.searchsorted(keys, wanted, side="right") - first
        point = np.repeat(np.arange(len(points)), counts)
        face = order[np.arange(counts.sum()) + np.repeat(first - np.cumsum(counts) + counts, counts)]
        xy = points[point, :2]
        in_box = ((low[face] <= xy) & (xy <= high[face])).all(axis=1)
        point, face = point[in_box], face[in_box]
        crossings = _crossings(mesh.vertices[mesh.faces[face]] - points[point, None])
        result += np.bincount(point, crossings, len(points)).astype(int)
    return result


def outer_pieces(mesh: Mesh) -> Mesh:
    """The pieces that lie inside no other, turned outward. Which way a piece faces proves nothing."""
    piece_of_face = piece_of_each_face(mesh)
    volumes = np.bincount(piece_of_face, mesh.face_volumes)
    outward = Mesh(mesh.vertices, np.where(volumes[piece_of_face, None] < 0, mesh.faces[:, ::-1], mesh.faces))
    samples = mesh.vertices[mesh.faces[np.unique(piece_of_face, return_index=True)[1], 0]]
    is_outer = np.ones(len(volumes), bool)
    for piece in np.argsort(-np.abs(volumes))[:-1]:
        if is_outer[piece]:
            is_outer &= winding_numbers(outward.with_faces(piece_of_face == piece), samples) == 0
            is_outer[piece] = True
    return outward.with_faces(is_outer[piece_of_face])


def _crossings(triangles: np.ndarray) -> np.ndarray:
    """+1 or -1 where the ray from the origin along z leaves or enters through a triangle, else 0."""
    x, y, z = triangles.transpose(2, 0, 1)
    weights = np.roll(x, -1, axis=1) * np.roll(y, -2, axis=1) - np.roll(y, -1, axis=1) * np.roll(
        x, -2, axis=1
    )
    side = (weights > 0).all(axis=1).astype(int) - (weights < 0).all(axis=1)
    return side * (side * (weights * z).sum(axis=1) > 0)


def piece_of_each_face(mesh: Mesh) -> np.ndarray:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    edges = (mesh.faces.ravel(), np.roll(mesh.faces, 1, axis=1).ravel())
    graph = coo_array((np.ones(len(edges[0]), bool), edges), shape=(len(mesh.vertices),) * 2)
    return connected_components(graph, directed=False)[1][mesh.faces[:, 0]]
