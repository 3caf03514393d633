"""Operations on fields: blurring them, sampling them, and rounding them to bytes."""

from functools import lru_cache

import numpy as np
from scipy import ndimage

from surfdom.cache.kernels import kernel

DISTANCE_STEP, SLOPE_STEP = 0.1, 0.01  # for one unit of an int8


def sample(field: np.ndarray, points: np.ndarray) -> np.ndarray:
    return ndimage.map_coordinates(field, points.T, output=np.float32, order=1, mode="nearest")


def nearest(grid: np.ndarray, points: np.ndarray) -> np.ndarray:
    return grid.take(np.ravel_multi_index(tuple(np.rint(points).astype(int).T), grid.shape, "clip"))


def quantised(values: np.ndarray, step: float) -> np.ndarray:
    return np.clip(np.rint(values / step), -127, 127).astype(np.int8)


def blurred(field: np.ndarray, sigma: float) -> np.ndarray:
    """By a Gaussian, as three matrix products, which take a tenth of a filter's time."""
    return _along_each_axis(field, *(_blurring(size, sigma) for size in field.shape))


def doubled(field: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """From every other voxel of that shape to all of them."""
    return _along_each_axis(field, *map(_doubling, shape))


def _along_each_axis(field: np.ndarray, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    along_z = (field.reshape(-1, z.shape[1]) @ z.T).reshape(*field.shape[:2], len(z))
    return (x @ (y @ along_z).reshape(x.shape[1], -1)).reshape(len(x), len(y), len(z))


@lru_cache(512)
def _doubling(size: int) -> np.ndarray:
    weights = np.maximum(2 - np.abs(np.arange(size)[:, None] - np.arange(0, size, 2)), 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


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
    """The distance and its gradient in the four bytes of an int32, so that one load answers a lookup."""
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
