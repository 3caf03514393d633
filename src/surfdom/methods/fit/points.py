"""Points on the zero level of a field."""

import numpy as np

from surfdom.cache.kernels import kernel

_BAND = 0.45  # Å


@kernel(fastmath=True)
def surface_points(field: np.ndarray, burial: np.ndarray) -> np.ndarray:
    """About a point per Å², as rows of position, normal and burial."""
    values, buried, (_, ny, nz) = field.ravel(), burial.ravel(), field.shape
    voxels = np.flatnonzero(np.abs(values) <= max(_BAND, values.min() + _BAND))
    rows = np.empty((7, len(voxels)), np.float32)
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


def evenly_spread(points: np.ndarray, count: int) -> np.ndarray:
    """Indices of points, each the farthest from those before it, so that every prefix is evenly spread."""
    return _farthest_first(np.ascontiguousarray(points.T, np.float32), count)


@kernel()
def _farthest_first(points: np.ndarray, count: int) -> np.ndarray:
    x, y, z = points[0], points[1], points[2]
    chosen = np.zeros(count, np.int64)
    nearest = np.full(len(x), np.inf, np.float32)
    for step in range(1, count):
        last = chosen[step - 1]
        for at in range(len(x)):
            squared = (x[at] - x[last]) ** 2 + (y[at] - y[last]) ** 2 + (z[at] - z[last]) ** 2
            nearest[at] = min(nearest[at], squared)
        chosen[step] = nearest.argmax()
    return chosen
