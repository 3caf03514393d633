"""A density map's surface, at a level that is given or found."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from skimage.measure import marching_cubes

from surfdom.datatypes.mesh import Mesh
from surfdom.formats.maps import DensityMap
from surfdom.surface.geometry import outer_pieces

MAX_VOXEL = 4.0  # Å; such a map resolves at best 8 Å
BLUR = 1.2  # Å; it merges atoms and calms noise
EDGE = 0.41  # of the way from the solvent to the molecule; it keeps the volume of maps simulated at 3 to 8 Å
_FINEST = 0.9  # Å
_LEAST_PIECE = 0.1  # of the largest


def contour(density: DensityMap, level: float | None) -> Mesh:
    """Without dust or voids, and with its level among its `repairs`. Raises ValueError, with the cause."""
    steps = np.linalg.norm(density.axes, axis=1)
    if steps.max() > MAX_VOXEL:
        raise ValueError(
            f"the map is too coarse to search: its voxels are {steps.max():.1f} Å, "
            f"and the limit is {MAX_VOXEL:g} Å"
        )
    values = density.values
    if level is None:
        values = ndimage.gaussian_filter(values, BLUR / steps)
    stride = np.maximum(_FINEST / steps, 1).astype(int)
    values, axes = values[:: stride[0], :: stride[1], :: stride[2]], density.axes * stride[:, None]
    chosen = _edge_level(values) if level is None else level
    if not values.min() <= chosen < values.max():
        raise ValueError(
            f"the level {chosen:g} is outside the map's values, {values.min():.3g} to {values.max():.3g}"
        )
    solid = _without_dust(values > chosen)
    box = ndimage.find_objects(ndimage.binary_dilation(solid, iterations=2).astype(np.int8))[0]
    field, solid = values[box] - chosen, solid[box]
    field = np.pad(
        np.where(
            solid,
            np.maximum(np.abs(field), 1e-3 * field.max()),
            np.minimum(-np.abs(field), -1e-3 * field.max()),
        ),
        1,
        constant_values=-field.max(),
    )
    corners, faces, _, _ = marching_cubes(field, 0)
    vertices = (corners - 1 + [part.start for part in box]) @ axes + density.origin
    mesh = outer_pieces(Mesh(vertices.astype(np.float32), faces.astype(np.int32)))
    return replace(mesh, repairs=(f"contoured at {chosen:.3g}" + ", after blurring" * (level is None),))


def _without_dust(solid: np.ndarray) -> np.ndarray:
    pieces = ndimage.label(solid)[0]
    sizes = np.bincount(pieces.ravel())
    sizes[0] = 0
    return ndimage.binary_fill_holes((sizes >= _LEAST_PIECE * sizes.max())[pieces])


def _edge_level(values: np.ndarray) -> float:
    """The box's walls show the solvent's density, and the upper half of the range the molecule's."""
    solvent = np.median(np.concatenate([values.take([0, -1], axis).ravel() for axis in range(3)]))
    inside = values[values > (solvent + np.quantile(values, 0.9999)) / 2]
    if not inside.size:
        raise ValueError("the map is flat")
    return float(solvent + EDGE * (np.median(inside) - solvent))
