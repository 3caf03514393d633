"""The exhaustive coarse search: every rotation at every plausible centre.

Rotated query points are snapped to a lattice, so that all rotations draw on one set of offsets. For a block
of 64 centres, a table holds the target's reward at each offset. One vector addition per point then scores a
rotation at all 64.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from scipy.spatial.transform import Rotation

from surfdom.cache.kernels import kernel

LANES = 64
MAX_REWARD = 31
_GROUP = 255 // MAX_REWARD  # rewards that can be summed in a byte
_LANE_BITS = 6
_COVERED_REWARD = 0.1
_LATTICE_RADIUS = 28.0  # Å; the lattice widens with a query beyond it, so that the table stays small


@cache
def spread_rotations(count: int) -> np.ndarray:
    """Evenly spread rotation matrices, from a super-Fibonacci spiral (Alexa, CVPR 2022)."""
    step = np.arange(count) + 0.5
    inner, outer = np.sqrt(step / count), np.sqrt(1 - step / count)
    alpha, beta = 2 * np.pi * step / np.sqrt(2), 2 * np.pi * step / 1.533751168755204
    quaternions = [inner * np.sin(alpha), inner * np.cos(alpha), outer * np.sin(beta), outer * np.cos(beta)]
    return Rotation.from_quat(np.column_stack(quaternions)).as_matrix().astype(np.float32)


def reward_table(step: float, width: float) -> np.ndarray:
    """For each byte of a distance: most on the surface, a little where the point is covered."""
    distances = step * np.arange(256, dtype=np.uint8).view(np.int8)
    near = np.exp(-((distances / width) ** 2) / 2)
    return np.rint(MAX_REWARD * (near + (1 - near) * _COVERED_REWARD * (distances < 0))).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Probe:
    """Sets of points in every rotation. Each set reads its own grid of rewards."""

    offsets: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, sets: Sequence[np.ndarray], rotations: int) -> "Probe":
        unit = int(np.ceil(np.linalg.norm(np.vstack(sets), axis=1).max() / _LATTICE_RADIUS))
        offsets, rows = list[np.ndarray](), []
        for number, points in enumerate(sets):
            own, own_rows = snapped_offsets(points, spread_rotations(rotations), unit)
            rows.append(own_rows + np.uint16(sum(map(len, offsets))))
            offsets.append(np.insert(own, 0, number, axis=1))
        return cls(np.vstack(offsets), np.hstack(rows))

    def poses(self, rewards: np.ndarray, centres: np.ndarray, count: int) -> np.ndarray:
        turn, centre = best_placements(rewards, centres, self.offsets, self.rows, count)
        turns = spread_rotations(len(self.rows))[turn]
        return np.concatenate([turns, centres[centre, :, None]], 2, dtype=np.float32)


def snapped_offsets(points: np.ndarray, rotations: np.ndarray, unit: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct body-centred lattice points that the rotated points fall on, and each one's index."""
    moved = points @ rotations.swapaxes(1, 2) / unit
    even, odd = 2 * np.rint(moved / 2), 2 * np.floor(moved / 2) + 1
    is_even = np.abs(moved - even).sum(axis=-1, keepdims=True) < 1.5
    cells = np.where(is_even, even, odd).astype(np.int32)
    reach = np.abs(cells).max()
    shape = (2 * reach + 1,) * 3
    keys = np.ravel_multi_index(tuple(np.moveaxis(cells + reach, -1, 0)), shape)
    used = np.bincount(keys.ravel()) > 0
    offsets = unit * (np.column_stack(np.unravel_index(np.flatnonzero(used), shape)) - reach)
    return offsets, (np.cumsum(used) - 1).astype(np.uint16)[keys]


def best_placements(
    rewards: np.ndarray, centres: np.ndarray, offsets: np.ndarray, rows: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The indices of rotation and centre for the `count` best, at most one per rotation in each block.

    `rewards` is a stack of grids, and an offset begins with the number of the one that it reads.
    """
    reach = np.abs(offsets[:, 1:]).max()
    before = np.maximum(reach - centres.min(axis=0), 0)
    after = np.maximum(centres.max(axis=0) + reach + 1 - rewards.shape[1:], 0)
    padded = np.pad(rewards, [(0, 0), *zip(before, after, strict=True)])
    strides = np.array(padded.strides)
    starts = np.pad((centres + before) @ strides[1:], (0, -len(centres) % LANES), "edge")
    packed = _scan(padded.ravel(), starts.reshape(-1, LANES), offsets @ strides, rows).ravel()
    best = np.argpartition(-packed, min(count, len(packed)) - 1)[:count]
    block, rotation = np.divmod(np.sort(best), len(rows))
    lane = packed[np.sort(best)] % LANES
    return rotation, np.minimum(block * LANES + lane, len(centres) - 1)


@intrinsic
def best_lane(_: Any, table: Any, rows: Any) -> Any:
    """Sum the table's 64-byte rows that `rows` names. Returns the largest sum times 64, plus its lane.

    Written as LLVM vectors, because the compiler will not keep a plain loop's sums in registers.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table, rows = (
            context.make_array(t)(context, builder, a) for t, a in zip(signature.args, arguments, strict=True)
        )
        bytes_, shorts, words = (ir.VectorType(ir.IntType(bits), LANES) for bits in (8, 16, 32))
        lines = builder.bitcast(table.data, bytes_.as_pointer())
        total = cgutils.alloca_once_value(builder, ir.Constant(shorts, None))
        index = rows.nitems.type
        with cgutils.for_range_slice(builder, index(0), rows.nitems, index(_GROUP)) as (start, _):
            partial = ir.Constant(bytes_, None)
            for step in range(_GROUP):
                row = builder.load(builder.gep(rows.data, [builder.add(start, index(step))]))
                line = builder.load(builder.gep(lines, [builder.zext(row, index)]), align=1)
                partial = builder.add(partial, line)
            builder.store(builder.add(builder.load(total), builder.zext(partial, shorts)), total)
        shifted = builder.shl(
            builder.zext(builder.load(total), words), ir.Constant(words, [_LANE_BITS] * LANES)
        )
        kind = ir.FunctionType(ir.IntType(32), [words])
        largest = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.smax.v{LANES}i32")
        return builder.call(largest, [builder.or_(shifted, ir.Constant(words, list(range(LANES))))])

    return numba.int32(table, rows), generate


@kernel()
def _scan(rewards: np.ndarray, starts: np.ndarray, offsets: np.ndarray, rows: np.ndarray) -> np.ndarray:
    space = np.empty(LANES * (len(offsets) + 1), np.uint8)
    aligned = LANES - np.int64(space.ctypes.data) % LANES
    table = space[aligned : aligned + LANES * len(offsets)].reshape(-1, LANES)
    best = np.empty((len(starts), len(rows)), np.int32)
    for block in range(len(starts)):
        for row in range(len(offsets)):
            offset = offsets[row]
            for lane in range(LANES):
                table[row, lane] = rewards[np.uint64(starts[block, lane] + offset)]
        for rotation in range(len(rows)):
            best[block, rotation] = best_lane(table, rows[rotation])  # type: ignore[call-arg]
    return best
