"""A closed mesh as a signed distance field, on a 1 Å grid along its principal axes."""

from dataclasses import dataclass

import numba
import numpy as np
from scipy import ndimage

from surfdom.datatypes.mesh import Mesh

MARGIN = 6  # Å of solvent around the surface
_RAYS = 2  # per Å, along each of x and y


@dataclass(frozen=True, eq=False)
class Grid:
    """It moves with the mesh, so that what is computed on it does not depend on the pose."""

    centroid: np.ndarray  # of the solid
    axes: np.ndarray  # rows, right-handed
    anchor: np.ndarray  # the centroid's voxel
    shape: tuple[int, ...]

    @classmethod
    def around(cls, mesh: Mesh) -> "Grid":
        centres = sum(mesh.vertices.take(corner, axis=0).astype(float) for corner in mesh.faces.T) / 3
        centroid = (3 * mesh.face_volumes @ centres / mesh.volume + mesh.vertices[0]) / 4
        centres -= centroid
        axes = np.linalg.eigh((centres.T * mesh.face_areas) @ centres)[1].T
        along = axes @ centres.T
        axes *= np.where((along * along * along) @ mesh.face_areas < 0, -1, 1)[:, None]
        axes[0] *= np.sign(np.linalg.det(axes))
        corners = axes @ (mesh.vertices - centroid).T
        anchor = np.ceil(MARGIN - corners.min(axis=1))
        return cls(
            centroid, axes, anchor, tuple(np.ceil(corners.max(axis=1) + anchor + MARGIN + 1).astype(int))
        )

    def coordinates(self, points: np.ndarray) -> np.ndarray:
        """Voxel (i, j, k) is centred on those coordinates."""
        return (points - self.centroid) @ self.axes.T + self.anchor

    def signed_distances(self, mesh: Mesh) -> np.ndarray:
        """Negative inside. Next to the surface, a voxel's filled share gives the distance more finely."""
        steps = _crossings(self.coordinates(mesh.vertices), mesh.faces, np.zeros(self.shape, np.float32))
        filled = np.clip(np.cumsum(steps, axis=2), 0, 1)
        inside = filled > 0.5
        distances = ndimage.distance_transform_edt(~inside) - ndimage.distance_transform_edt(inside)
        distances -= 0.5 * np.sign(distances)
        return np.where(np.abs(distances) < 0.6, 0.5 - filled, distances).astype(np.float32)


def blurred(field: np.ndarray, sigma: float) -> np.ndarray:
    return ndimage.gaussian_filter(field, sigma, mode="nearest", truncate=3)


@numba.njit(cache=True, nogil=True)
def _crossings(vertices: np.ndarray, faces: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """How the filled share of a voxel changes along z, from rays through the triangles."""
    for a, b, c in faces:
        # The odd shifts keep rays off the edges of a mesh that was itself made on a lattice.
        ax, bx, cx = vertices[a, 0] + 1.23e-5, vertices[b, 0] + 1.23e-5, vertices[c, 0] + 1.23e-5
        ay, by, cy = vertices[a, 1] + 2.71e-5, vertices[b, 1] + 2.71e-5, vertices[c, 1] + 2.71e-5
        for i in range(
            int((min(ax, bx, cx) + 0.5) * _RAYS + 0.5), int((max(ax, bx, cx) + 0.5) * _RAYS + 0.5)
        ):
            for j in range(
                int((min(ay, by, cy) + 0.5) * _RAYS + 0.5), int((max(ay, by, cy) + 0.5) * _RAYS + 0.5)
            ):
                x, y = (i + 0.5) / _RAYS - 0.5, (j + 0.5) / _RAYS - 0.5
                wa = (bx - x) * (cy - y) - (by - y) * (cx - x)
                wb = (cx - x) * (ay - y) - (cy - y) * (ax - x)
                wc = (ax - x) * (by - y) - (ay - y) * (bx - x)
                if min(wa, wb, wc) > 0 or max(wa, wb, wc) < 0:
                    z = (wa * vertices[a, 2] + wb * vertices[b, 2] + wc * vertices[c, 2]) / (
                        wa + wb + wc
                    ) + 0.5
                    change = (-1 if wa > 0 else 1) / _RAYS**2
                    steps[i // _RAYS, j // _RAYS, int(z)] += change * (1 - z % 1)
                    steps[i // _RAYS, j // _RAYS, int(z) + 1] += change * (z % 1)
    return steps
