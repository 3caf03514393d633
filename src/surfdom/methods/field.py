"""A closed mesh as a signed distance field, on a 1 Å grid along its principal axes."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from surfdom.datatypes.mesh import Mesh
from surfdom.surface import rays

MARGIN = 6  # Å of solvent around the surface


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
        steps = _steps_along_z(self.coordinates(mesh.vertices), mesh.faces, self.shape)
        filled = np.clip(np.cumsum(steps, axis=2), 0, 1)
        inside = filled > 0.5
        distances = ndimage.distance_transform_edt(~inside) - ndimage.distance_transform_edt(inside)
        distances -= 0.5 * np.sign(distances)
        return np.where(np.abs(distances) < 0.6, 0.5 - filled, distances).astype(np.float32)


def blurred(field: np.ndarray, sigma: float) -> np.ndarray:
    return ndimage.gaussian_filter(field, sigma, mode="nearest", truncate=3)


def _steps_along_z(vertices: np.ndarray, faces: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """How the filled share of a voxel changes from the one below it."""
    crossings = rays.cast(vertices, faces)
    layer, upper_share = np.divmod(crossings.z + 0.5, 1)
    columns = crossings.i // rays.RAYS_PER_UNIT * shape[1] + crossings.j // rays.RAYS_PER_UNIT
    voxels = (columns * shape[2] + layer.astype(int))[:, None] + [0, 1]
    changes = -crossings.leaves[:, None] / rays.RAYS_PER_UNIT**2 * np.c_[1 - upper_share, upper_share]
    steps = np.zeros(shape, np.float32)
    np.add.at(steps.ravel(), voxels.ravel(), changes.ravel())
    return steps
