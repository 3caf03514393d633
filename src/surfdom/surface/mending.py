"""Making one closed, outward surface of what an exporter left."""

from dataclasses import replace

import numpy as np

from surfdom.datatypes.mesh import Mesh
from surfdom.surface.geometry import outer_pieces
from surfdom.surface.topology import directed_edges, is_closed_and_oriented, piece_of_each_face

MAX_HOLE_SHARE = 0.03  # of the area, for all holes together


def mended(mesh: Mesh) -> Mesh:
    """With its `repairs` noted. Raises ValueError, with the cause, if it has no inside."""
    repairs = []
    if not is_closed_and_oriented(mesh):
        mesh = _welded(mesh)
    if not is_closed_and_oriented(mesh):
        mesh, turned = _coherent(mesh)
        repairs += [f"turned {_some(turned, 'face')} to agree with the rest"] * bool(turned)
        mesh, holes = _without_holes(mesh)
        repairs += [f"closed {_some(holes, 'small hole')}"] * bool(holes)
        if not is_closed_and_oriented(mesh):
            raise ValueError("the faces cannot all be turned outward, so the mesh has no inside")
    return _outward(mesh, repairs)


def _outward(mesh: Mesh, repairs: list[str]) -> Mesh:
    pieces = piece_of_each_face(mesh)
    volumes = np.bincount(pieces, mesh.face_volumes)
    if len(volumes) == 1:
        return replace(mesh.flipped() if volumes[0] < 0 else mesh, repairs=tuple(repairs))
    outer = outer_pieces(mesh)
    if not len(outer.faces):  # too small for any ray, which its size will show
        return mesh
    kept = np.bincount(piece_of_each_face(outer), outer.face_volumes)
    is_kept = np.isclose(np.abs(volumes)[:, None], np.sort(kept)[-50:], rtol=1e-4).any(axis=1)
    if voids := len(volumes) - len(kept):
        repairs.append(f"filled {_some(voids, 'inner void')}")
    if (volumes[is_kept] < 0).any() and (volumes[is_kept] > 0).any():
        repairs.append(f"turned {_some(int(np.sum(volumes[is_kept] < 0)), 'piece')} outward")
    return replace(outer, repairs=tuple(repairs))


def _welded(mesh: Mesh) -> Mesh:
    """With repeated vertices joined, and without the faces that are repeated or have collapsed."""
    _, first, merged = np.unique(mesh.vertices + 0.0, axis=0, return_index=True, return_inverse=True)
    faces = first[merged.ravel()][mesh.faces].astype(np.int32)
    corners = np.sort(faces, axis=1)
    keep = np.zeros(len(faces), bool)
    keep[np.unique(corners, axis=0, return_index=True)[1]] = True
    is_whole = np.diff(corners).min(axis=1) > 0
    whole = Mesh(mesh.vertices, faces, mesh.potential).with_faces(is_whole)
    if not is_whole.any():
        raise ValueError("all its faces have collapsed")
    if is_closed_and_oriented(whole) and len(whole.faces) < 1.5 * np.count_nonzero(keep & is_whole):
        return whole
    return Mesh(mesh.vertices, faces, mesh.potential).with_faces(keep & is_whole)


def _coherent(mesh: Mesh) -> tuple[Mesh, int]:
    """Each face and its mirror are nodes, joined across an edge to whichever agrees. The majority stays."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count, (here, there) = len(mesh.faces), directed_edges(mesh)
    keys = np.minimum(here, there) << 32 | np.maximum(here, there)
    order = np.argsort(keys, kind="stable")
    _, starts, sizes = np.unique(keys[order], return_index=True, return_counts=True)
    one, other = order[starts[sizes == 2]], order[starts[sizes == 2] + 1]
    across = other // 3 + count * (here[one] == here[other])
    links = (np.r_[one // 3, one // 3 + count], np.r_[across, (across + count) % (2 * count)])
    sides = connected_components(coo_array((np.ones(len(links[0]), bool), links), (2 * count,) * 2), False)[1]
    votes = np.bincount(sides[:count], minlength=sides.max() + 1) + np.arange(sides.max() + 1) / (
        sides.max() + 1
    )
    turn = votes[sides[:count]] < votes[sides[count:]]
    return Mesh(mesh.vertices, np.where(turn[:, None], mesh.faces[:, ::-1], mesh.faces), mesh.potential), int(
        turn.sum()
    )


def _without_holes(mesh: Mesh) -> tuple[Mesh, int]:
    """Each rim is joined to a new vertex at its middle."""
    here, there = directed_edges(mesh)
    on_rim = ~np.isin(there << 32 | here, here << 32 | there)
    if not on_rim.any():
        return mesh, 0
    here, there = here[on_rim], there[on_rim]
    hole = piece_of_each_face(Mesh(mesh.vertices, np.column_stack([here, there, there])))

    def means(values: np.ndarray) -> np.ndarray:
        return np.bincount(hole, values[here]) / np.bincount(hole)

    vertices = np.vstack([mesh.vertices, np.column_stack([means(axis) for axis in mesh.vertices.T])])
    patches = Mesh(vertices.astype(np.float32), np.column_stack([here, there, len(mesh.vertices) + hole]))
    if not patches.area <= MAX_HOLE_SHARE * mesh.area:
        raise ValueError(
            f"the mesh is open ({len(here)} border edges), by more than the {MAX_HOLE_SHARE:.0%} of its area "
            "that can be closed. To search for a patch, give the whole structure with --site"
        )
    potential = (
        None if mesh.potential is None else np.r_[mesh.potential, means(mesh.potential)].astype(np.float32)
    )
    return Mesh(patches.vertices, np.vstack([mesh.faces, patches.faces]).astype(np.int32), potential), int(
        hole.max()
    ) + 1


def _some(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
