"""Points on the zero level of a field."""

import numpy as np
from scipy import ndimage

from surfdom.cache.kernels import kernel


def sample(field: np.ndarray, points: np.ndarray) -> np.ndarray:
    return ndimage.map_coordinates(field, points.T, output=np.float32, order=1, mode="nearest")


def surface_points(field: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """About one point per Å² on the field's zero level, and their normals."""
    slopes = np.gradient(field)
    points = np.argwhere(np.abs(field) <= max(0.45, field.min() + 0.45)).astype(float)
    for _ in range(3):
        normals = np.column_stack([sample(slope, points) for slope in slopes])
        lengths = np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-6)
        normals /= lengths
        points -= normals * sample(field, points)[:, None] / np.maximum(lengths, 0.7)
    return points, normals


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
