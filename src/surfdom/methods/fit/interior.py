"""Comparing two surfaces' predicted backbones, at points inside the query.

A grid has the channels of `backbone` as its last axis. Poses are as in `refine`.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from surfdom.cache.kernels import kernel
from surfdom.methods.fit.backbone import CHANNELS
from surfdom.methods.fit.voxels import SPACING

_kernel = kernel(fastmath=True, error_model="numpy", inline="always")
f32 = np.float32
SCALARS = 3
_HALF, _SIXTH = 0.5**0.5, (1 / 6) ** 0.5
_TENSORS = np.array(
    [
        [[0, _HALF, 0], [_HALF, 0, 0], [0, 0, 0]],
        [[0, 0, _HALF], [0, 0, 0], [_HALF, 0, 0]],
        [[0, 0, 0], [0, 0, _HALF], [0, _HALF, 0]],
        [[_HALF, 0, 0], [0, -_HALF, 0], [0, 0, 0]],
        [[-_SIXTH, 0, 0], [0, -_SIXTH, 0], [0, 0, 2 * _SIXTH]],
    ],
    f32,
)


@_kernel
def _mixing(pose: np.ndarray, mixing: np.ndarray) -> None:
    """Fill in what each of the target's channels adds to each of the query's: directions turn with it."""
    mixing[:] = 0
    for channel in range(SCALARS):
        mixing[channel, channel] = 1
    for ours in range(5):
        for a in range(3):
            for b in range(3):
                if _TENSORS[ours, a, b] != 0:
                    x, y, z = pose[0, a], pose[1, a], pose[2, a]
                    weight = _TENSORS[ours, a, b]
                    u, v, w = weight * pose[0, b], weight * pose[1, b], weight * pose[2, b]
                    mixing[3, 3 + ours] += f32(_HALF) * (x * v + y * u)
                    mixing[4, 3 + ours] += f32(_HALF) * (x * w + z * u)
                    mixing[5, 3 + ours] += f32(_HALF) * (y * w + z * v)
                    mixing[6, 3 + ours] += f32(_HALF) * (x * u - y * v)
                    mixing[7, 3 + ours] += f32(_SIXTH) * (2 * z * w - x * u - y * v)


@intrinsic
def _blend(_: Any, flat: Any, corners: Any, weights: Any, values: Any, row: Any) -> Any:
    """Put the weighted sum of eight voxels into a row, with one vector operation for each."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flat, corners, weights, values, row = arguments
        vector = ir.VectorType(ir.FloatType(), CHANNELS)
        voxels, rows = (
            builder.bitcast(
                context.make_array(signature.args[at])(context, builder, array).data, vector.as_pointer()
            )
            for at, array in ((0, flat), (3, values))
        )
        total, first = ir.Constant(vector, None), ir.Constant(ir.VectorType(ir.IntType(32), CHANNELS), None)
        for corner in range(8):
            voxel = builder.load(builder.gep(voxels, [builder.extract_value(corners, corner)]), align=4)
            weight = builder.insert_element(total, builder.extract_value(weights, corner), ir.IntType(32)(0))
            product = builder.fmul(voxel, builder.shuffle_vector(weight, weight, first), flags=["fast"])
            total = builder.fadd(total, product, flags=["fast"])
        builder.store(total, builder.gep(rows, [row]), align=4)

    return numba.void(flat, corners, weights, values, row), generate


@_kernel
def _interpolate(grid: np.ndarray, points: np.ndarray, pose: np.ndarray, values: np.ndarray) -> None:
    """Fill a row of `values` for each column of `points`. The grid's walls hold zeros."""
    nx, ny, nz, _ = grid.shape
    (xx, xy, xz, tx), (yx, yy, yz, ty), (zx, zy, zz, tz) = pose[0], pose[1], pose[2]
    scale, one = f32(1 / SPACING), f32(1)
    for at in range(len(values)):
        px, py, pz = points[0, at], points[1, at], points[2, at]
        x = min(max(scale * (xx * px + xy * py + xz * pz + tx), f32(0)), f32(nx - 1.001))
        y = min(max(scale * (yx * px + yy * py + yz * pz + ty), f32(0)), f32(ny - 1.001))
        z = min(max(scale * (zx * px + zy * py + zz * pz + tz), f32(0)), f32(nz - 1.001))
        a = (int(x) * ny + int(y)) * nz + int(z)
        b, c, d = a + nz, a + ny * nz, a + ny * nz + nz
        x, y, z = x - np.floor(x), y - np.floor(y), z - np.floor(z)
        p, q, r, s, w = (one - x) * (one - y), (one - x) * y, x * (one - y), x * y, one - z
        weights = (p * w, p * z, q * w, q * z, r * w, r * z, s * w, s * z)
        _blend(grid, (a, a + 1, b, b + 1, c, c + 1, d, d + 1), weights, values, at)  # type: ignore[call-arg]


@_kernel
def seen(grid: np.ndarray, points: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """The target's channels at the query's points, in the query's frame."""
    values, mixing = np.empty((points.shape[1], CHANNELS), f32), np.empty((CHANNELS, CHANNELS), f32)
    _interpolate(grid, points, pose, values)
    _mixing(pose, mixing)
    return values @ mixing


@_kernel
def overlaps(grid: np.ndarray, points: np.ndarray, ours: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """For each pose, the sum over points and channels of our value times the target's."""
    values, mixing = np.empty_like(ours), np.empty((CHANNELS, CHANNELS), f32)
    sums = np.empty(len(poses), f32)
    for number, pose in enumerate(poses):
        _interpolate(grid, points, pose, values)
        _mixing(pose, mixing)
        sums[number] = ((values.T @ ours) * mixing).sum()
    return sums
