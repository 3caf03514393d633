"""Augmented point-pair feature descriptors: a histogram for each local surface patch."""

import numpy as np
from scipy.spatial import KDTree

from surfdom.cache.kernels import kernel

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
            _histograms(np.vstack([points[patch].T, normals[patch].T]).copy(), key)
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


_inlined = kernel(inline="always", error_model="numpy", fastmath=True)


@_inlined
def _minus(a: tuple, b: tuple) -> tuple:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@_inlined
def _dot(a: tuple, b: tuple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@_inlined
def _angle(y: float, x: float) -> float:
    """arctan2 to 1e-5 (Abramowitz and Stegun 4.4.47). The library's would stop the loop from vectorising."""
    t = min(abs(x), abs(y)) / (max(abs(x), abs(y)) + 1e-30)
    s = t * t
    angle = t * (0.9998660 + s * (-0.3302995 + s * (0.1801410 + s * (-0.0851330 + s * 0.0208351))))
    angle = np.pi / 2 - angle if abs(y) > abs(x) else angle
    angle = np.pi - angle if x < 0 else angle
    return -angle if y < 0 else angle


@_inlined
def pair_features(p: tuple, n: tuple, q: tuple, m: tuple, centre: tuple, pointer: tuple) -> tuple:
    """(cos φ, cos θ, α, β, γ, δ) for two points with their normals; the last four are Wahl's surflet pair.

    The origin is the point whose normal is nearer to perpendicular to the line between them.
    """
    line = _minus(q, p)
    if abs(_dot(n, line)) > abs(_dot(m, line)):
        p, n, m, line = q, m, n, _minus(p, q)
    delta = np.sqrt(_dot(line, line)) + 1e-12
    line = (line[0] * (1 / delta), line[1] * (1 / delta), line[2] * (1 / delta))
    gamma = _dot(n, line)
    # With v = line × n and w = n × v, both over their common length.
    across = np.sqrt(max(1 - gamma * gamma, 1e-12))
    v = line[1] * n[2] - line[2] * n[1], line[2] * n[0] - line[0] * n[2], line[0] * n[1] - line[1] * n[0]
    alpha = _angle(_dot(line, m) - gamma * _dot(n, m), across * _dot(n, m))
    to_centre, to_pointer = _minus(centre, p), _minus(pointer, p)
    theta = _dot(line, to_centre) / np.sqrt(_dot(to_centre, to_centre) + 1e-24)
    phi = _dot(line, to_pointer) / np.sqrt(_dot(to_pointer, to_pointer) + 1e-24)
    return phi, theta, alpha, _dot(v, m) / across, gamma, delta


@_inlined
def _bin(value: float) -> np.int32:
    """For a value from -1 to 1."""
    return np.int32(min(max((value + 1) * (BINS / 2), 0.0), BINS - 1.0))


@kernel(error_model="numpy", fastmath=True)
def _histograms(patch: np.ndarray, key: np.ndarray) -> np.ndarray:
    """`patch` has a column for each point: its position and its normal."""
    x, y, z, nx, ny, nz = patch[0], patch[1], patch[2], patch[3], patch[4], patch[5]
    centre = (x.mean(), y.mean(), z.mean())
    pointer = _minus((key[0], key[1], key[2]), centre)
    counts, packed = np.zeros((FEATURES, BINS), np.int32), np.empty(len(x), np.int64)
    for i in range(len(x)):
        p, n = (x[i], y[i], z[i]), (nx[i], ny[i], nz[i])
        for j in range(i):
            phi, theta, alpha, beta, gamma, delta = pair_features(
                p, n, (x[j], y[j], z[j]), (nx[j], ny[j], nz[j]), centre, pointer
            )
            packed[j] = (
                _bin(phi)
                | _bin(theta) << 8
                | _bin(alpha / np.pi) << 16
                | _bin(beta) << 24
                | _bin(gamma) << 32
                | _bin(delta / PATCH_RADIUS - 1) << 40
            )
        for j in range(i):
            for feature in range(FEATURES):
                counts[feature, packed[j] >> 8 * feature & 255] += 1
    return counts
