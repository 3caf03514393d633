"""A small form of a description: its distance field in bytes, from which the rest is made again."""

from functools import lru_cache

import numpy as np

from surfdom.cache.kernels import kernel
from surfdom.datatypes.mesh import Mesh
from surfdom.methods.base import Description
from surfdom.methods.field import Grid
from surfdom.methods.fit import description
from surfdom.methods.fit.description import CENTRE_SPACING, COARSE_BLUR, DEPTH_BLUR, DISTANCE_STEP, SLOPE_STEP
from surfdom.methods.fit.points import evenly_spread, sample, surface_points

FIELD_STEP = 0.06  # Å for one unit, so that the band of surface points ends between two values
DEPTH_STEP = 0.25
SKETCH_SPACING = 2  # Å
_BAND = 7


def packed(mesh: Mesh) -> Description:
    """`sketch` is the blurred field at every other voxel, which is all that the prefilter reads."""
    grid = Grid.around(mesh)
    fine = grid.signed_distances(mesh)
    depth, every_other = -_blurred(fine, DEPTH_BLUR), (slice(None, None, SKETCH_SPACING),) * 3
    arrays = {
        "field": description.quantised(fine, FIELD_STEP),
        "sketch": description.quantised(
            _blurred(fine, COARSE_BLUR)[every_other], DISTANCE_STEP * SKETCH_SPACING
        ),
        "depths": description.quantised(
            np.maximum(depth[::CENTRE_SPACING, ::CENTRE_SPACING, ::CENTRE_SPACING], -1), DEPTH_STEP
        ),
        "frame": np.r_[
            grid.anchor,
            grid.centroid,
            grid.axes.ravel(),
            mesh.volume,
            mesh.area,
            sample(depth, grid.anchor[None]),
        ],
    }
    if mesh.potential is not None:
        arrays["potential"] = description.potential_grid(mesh, grid)[every_other]
    return arrays


def unpacked(arrays: Description, is_query: bool = False) -> Description:
    """What `describe` gives, but for the rounding. A target needs no coarse points."""
    fine, frame = arrays["field"] * np.float32(FIELD_STEP), arrays["frame"]
    coarse, anchor = _blurred(fine, COARSE_BLUR), frame[:3]
    rows = _surface(arrays["field"], fine, _blurred(np.clip(0.5 - fine, 0, 1), COARSE_BLUR))
    ranks = np.empty(rows.shape[1], np.float32)
    ranks[np.argsort(rows[6])] = np.arange(1, len(ranks) + 1)
    rows[:3] -= anchor[:, None].astype(np.float32)
    rows[6] = ranks / ranks.mean()
    found = {
        "fine": with_slopes(fine),
        "coarse": with_slopes(coarse),
        "fine_surface": rows.take(np.random.default_rng(0).permutation(len(ranks)), axis=1),
        "lattice_depths": arrays["depths"] * np.float32(DEPTH_STEP),
        "depth": frame[17],
        "anchor": anchor,
        "centroid": frame[3:6],
        "axes": frame[6:15].reshape(3, 3),
        "volume": frame[15],
    }
    if is_query:
        points, normals = surface_points(coarse)
        smooth = np.vstack([(points - anchor).T, normals.T, np.ones(len(points))])
        found["coarse_surface"] = np.ascontiguousarray(
            smooth[:, evenly_spread(points, description.COARSE_POINTS)], np.float32
        )
    if "potential" in arrays:
        found["potential"] = arrays["potential"][
            np.ix_(*(np.arange(size) // SKETCH_SPACING for size in fine.shape))
        ]
    return found


def volume_and_area(arrays: Description) -> np.ndarray:
    return arrays["frame"][15:17]


def _blurred(field: np.ndarray, sigma: float) -> np.ndarray:
    """As `field.blurred`, but by three matrix products, which take a tenth of the time."""
    x, y, z = (_blurring(size, sigma) for size in field.shape)
    along_z = (field.reshape(-1, len(z)) @ z.T).reshape(field.shape)
    return (x @ (y @ along_z).reshape(len(x), -1)).reshape(field.shape)


@lru_cache(512)
def _blurring(size: int, sigma: float) -> np.ndarray:
    steps = np.arange(-round(3 * sigma), round(3 * sigma) + 1)
    weights, matrix = np.exp(-((steps / sigma) ** 2) / 2), np.zeros((size, size), np.float32)
    np.add.at(
        matrix,
        (np.arange(size)[:, None], np.clip(np.arange(size)[:, None] + steps, 0, size - 1)),
        weights / weights.sum(),
    )
    return matrix


@kernel(fastmath=True)
def with_slopes(field: np.ndarray) -> np.ndarray:
    """As in a description. At the walls, far out in the solvent, the slope across them is halved."""
    cells, (nx, ny, nz) = np.empty(field.shape, np.int32), field.shape
    distance, slope = np.float32(1 / DISTANCE_STEP), np.float32(0.5 / SLOPE_STEP)
    for i in range(nx):
        for j in range(ny):
            here, out = field[i, j], cells[i, j]
            west, east = field[max(i - 1, 0), j], field[min(i + 1, nx - 1), j]
            south, north = field[i, max(j - 1, 0)], field[i, min(j + 1, ny - 1)]
            for k in range(nz):
                out[k] = _byte(here[k] * distance) | _byte((east[k] - west[k]) * slope) << 8
                out[k] |= _byte((north[k] - south[k]) * slope) << 16
            for k in range(nz - 2):
                out[k + 1] |= _byte((here[k + 2] - here[k]) * slope) << 24
    return cells


@kernel(inline="always")
def _byte(value: np.float32) -> np.int32:
    return np.int32(np.rint(min(max(value, np.float32(-127)), np.float32(127)))) & np.int32(255)


@kernel(fastmath=True)
def _surface(levels: np.ndarray, field: np.ndarray, burial: np.ndarray) -> np.ndarray:
    """Each voxel next to the surface, moved onto it: rows of position, normal and burial."""
    flat, (_, ny, nz) = levels.ravel(), field.shape
    band = max(_BAND, flat.min() + _BAND)
    voxels = np.flatnonzero((flat <= band) & (flat >= -band))
    rows, values, buried = np.empty((7, len(voxels)), np.float32), field.ravel(), burial.ravel()
    across, up = ny * nz, nz
    for at, voxel in enumerate(voxels):
        x, y, z = np.float32(voxel // across), np.float32(voxel // up % ny), np.float32(voxel % nz)
        for _ in range(2):
            value = gx = gy = gz = depth = np.float32(0)
            i, j, k = int(x), int(y), int(z)
            for corner in range(8):
                a, b, c = corner >> 2, corner >> 1 & 1, corner & 1
                weight = np.float32((1 - abs(x - i - a)) * (1 - abs(y - j - b)) * (1 - abs(z - k - c)))
                place = min(max((i + a) * across + (j + b) * up + k + c, across), len(values) - across - 1)
                value += weight * values[place]
                depth += weight * buried[place]
                gx += weight * (values[place + across] - values[place - across])
                gy += weight * (values[place + up] - values[place - up])
                gz += weight * (values[place + 1] - values[place - 1])
            length = max(np.sqrt(gx * gx + gy * gy + gz * gz), np.float32(1e-6))
            step = value / max(length / np.float32(2), np.float32(0.7)) / length
            x, y, z = x - step * gx, y - step * gy, z - step * gz
        rows[:, at] = x, y, z, gx / length, gy / length, gz / length, depth
    return rows
