"""Rays along z through a closed mesh, from a square lattice: all that tells inside from outside."""

from dataclasses import dataclass

import numpy as np

RAYS_PER_UNIT = 2  # along each of x and y
# The odd shifts keep rays off the edges of a mesh that was itself made on a lattice.
_ASIDE = (1.23e-5, 2.71e-5)
_ROW = 2**31


@dataclass(frozen=True, eq=False)
class Crossings:
    """Where rays pass through faces, in the order of the faces."""

    i: np.ndarray
    j: np.ndarray
    z: np.ndarray
    face: np.ndarray
    leaves: np.ndarray  # 1 where the ray leaves an outward-facing surface, -1 where it enters

    @property
    def rays(self) -> np.ndarray:
        return self.i * _ROW + self.j

    def depths(self, rays: np.ndarray, z: np.ndarray) -> np.ndarray:
        """How many surfaces enclose each of these places, by the faces that lie above it."""
        # Complex numbers sort by their real part first.
        places = self.rays + 1j * self.z
        order = np.argsort(places)
        places, totals = places[order], np.r_[0, np.cumsum(self.leaves[order])]
        above = np.searchsorted(places, rays + 1j * z, side="right")
        return totals[np.searchsorted(places, rays + 0.5)] - totals[above]


def cast(vertices: np.ndarray, faces: np.ndarray) -> Crossings:
    """Rays are numbered so that i // RAYS_PER_UNIT is the whole number nearest to a ray's x."""
    corners = np.ascontiguousarray(faces.T)
    x, y = (vertices[:, axis].astype(float) + _ASIDE[axis] for axis in (0, 1))
    (first_i, width), (first_j, depth) = _spans(x, corners), _spans(y, corners)
    counts = width * depth
    face = np.repeat(np.arange(len(faces)), counts)
    step_i, step_j = np.divmod(np.arange(len(face)) - (np.cumsum(counts) - counts)[face], depth[face])
    i, j, corners = first_i[face] + step_i, first_j[face] + step_j, corners[:, face]

    (ax, bx, cx), (ay, by, cy) = x[corners] - _position(i), y[corners] - _position(j)
    weights = np.array([bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx])
    hit = np.flatnonzero((weights > 0).all(axis=0) | (weights < 0).all(axis=0))
    (wa, wb, wc), (az, bz, cz) = weights[:, hit], vertices[:, 2][corners[:, hit]]
    z = (wa * az + wb * bz + wc * cz) / (wa + wb + wc)
    return Crossings(i[hit], j[hit], z, face[hit], np.where(wa > 0, 1, -1))


def nearest_rays(points: np.ndarray) -> np.ndarray:
    i, j = np.floor((points[:, :2].T + 0.5) * RAYS_PER_UNIT).astype(np.int64)
    return i * _ROW + j


def _position(index: np.ndarray) -> np.ndarray:
    return (index + 0.5) / RAYS_PER_UNIT - 0.5


def _spans(values: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along one axis, the first ray that meets each face's box, and how many do."""
    following = np.floor((values + 0.5) * RAYS_PER_UNIT + 0.5).astype(np.int64)[corners]
    first = following.min(axis=0)
    return first, following.max(axis=0) - first
