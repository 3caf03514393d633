"""Augmented point-pair feature descriptors: a histogram for each local surface patch."""

import numba
import numpy as np
from scipy.spatial import KDTree

BINS = 35
FEATURES = 6
VOXEL_SIZE, PATCH_RADIUS = 0.2, 0.5  # in units of the cloud's root-mean-square radius


def local_descriptors(points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """210 values for each key point: six histograms that each sum to 1."""
    points = points - points.mean(axis=0)
    points /= np.sqrt((points**2).sum(axis=1).mean())
    keys = key_points(points)
    patches = KDTree(points).query_ball_point(keys, PATCH_RADIUS, return_sorted=True)
    counts = np.array(
        [
            _histograms(points[patch], normals[patch], points[patch].mean(axis=0), key)
            for key, patch in zip(keys, patches, strict=True)
            if len(patch) > 1
        ]
    )
    return (
        (counts / np.maximum(counts.sum(axis=2, keepdims=True), 1))
        .reshape(len(counts), -1)
        .astype(np.float32)
    )


def key_points(points: np.ndarray) -> np.ndarray:
    """The centroid of each occupied voxel. The voxels follow the principal axes, so pose does not matter."""
    axes = np.linalg.eigh(points.T @ points)[1]
    voxel = np.unique(np.floor(points @ axes / VOXEL_SIZE), axis=0, return_inverse=True)[1]
    return np.column_stack([np.bincount(voxel, axis) for axis in points.T]) / np.bincount(voxel)[:, None]


@numba.njit(cache=True, nogil=True, inline="always")
def _row(array: np.ndarray, at: int) -> tuple:
    return array[at, 0], array[at, 1], array[at, 2]


@numba.njit(cache=True, nogil=True, inline="always")
def _minus(a: tuple, b: tuple) -> tuple:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@numba.njit(cache=True, nogil=True, inline="always")
def _dot(a: tuple, b: tuple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
def pair_features(p: tuple, n: tuple, q: tuple, m: tuple, centre: tuple, pointer: tuple) -> tuple:
    """(cos φ, cos θ, α, β, γ, δ) for two points with their normals; the last four are Wahl's surflet pair.

    The origin is the point whose normal is nearer to perpendicular to the line between them.
    """
    line = _minus(q, p)
    if abs(_dot(n, line)) > abs(_dot(m, line)):
        p, n, m, line = q, m, n, _minus(p, q)
    delta = np.sqrt(_dot(line, line)) + 1e-12
    gamma = _dot(n, line) / delta
    # With v = line × n and w = n × v, both over their common length.
    across = delta * np.sqrt(max(1 - gamma * gamma, 1e-12))
    v = line[1] * n[2] - line[2] * n[1], line[2] * n[0] - line[0] * n[2], line[0] * n[1] - line[1] * n[0]
    alpha = np.arctan2((_dot(line, m) - gamma * delta * _dot(n, m)) / across, _dot(n, m))
    to_centre, to_pointer = _minus(centre, p), _minus(pointer, p)
    theta = _dot(line, to_centre) / (delta * np.sqrt(_dot(to_centre, to_centre)) + 1e-12)
    phi = _dot(line, to_pointer) / (delta * np.sqrt(_dot(to_pointer, to_pointer)) + 1e-12)
    return phi, theta, alpha, _dot(v, m) / across, gamma, delta


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
def _histograms(points: np.ndarray, normals: np.ndarray, centre: np.ndarray, key: np.ndarray) -> np.ndarray:
    counts = np.zeros((FEATURES, BINS), np.int32)
    middle = (centre[0], centre[1], centre[2])
    pointer = _minus((key[0], key[1], key[2]), middle)
    for i in range(len(points)):
        for j in range(i):
            phi, theta, alpha, beta, gamma, delta = pair_features(
                _row(points, i), _row(normals, i), _row(points, j), _row(normals, j), middle, pointer
            )
            within_one = (phi, theta, alpha / np.pi, beta, gamma, delta / PATCH_RADIUS - 1)
            for feature, value in enumerate(within_one):
                counts[feature, min(max(int((value + 1) * (BINS / 2)), 0), BINS - 1)] += 1
    return counts
