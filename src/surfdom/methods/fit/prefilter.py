"""The scan and the refinement cut down to a thirtieth, to tell which targets deserve the full match.

It reads only a target's sketch and backbone. Each block of centres gets one table, which serves every query.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surfdom.cache.kernels import kernel
from surfdom.methods.base import Description
from surfdom.methods.fit import interior, packing, scan
from surfdom.methods.fit.description import Query, backbone_traits
from surfdom.methods.fit.grids import DISTANCE_STEP, with_slopes
from surfdom.methods.fit.refine import agreement, refine
from surfdom.methods.fit.scan import LANES, best_lane
from surfdom.methods.fit.voxels import SPACING

ROTATIONS, POINTS, FINE_POINTS = 1200, 64, 256
INNER_POINTS, BACKBONE_WEIGHT = 384, 1.6
POSES, FINALISTS = 48, 6
SCAN_WIDTH = 1.8  # Å
REACH = 26.0  # Å from a query's centre; farther points would swell the table
DEPTH_SHARE = 0.7
VOLUME_PER_BLOCK = 16_000.0  # Å³
_UNIT = DISTANCE_STEP * SPACING
_REWARDS = scan.reward_table(_UNIT, SCAN_WIDTH)


@dataclass(frozen=True, eq=False)
class Prefilter:
    offsets: np.ndarray
    rows: np.ndarray  # by query, rotation and point
    surfaces: np.ndarray  # in the sketch's voxels
    depths: np.ndarray
    inner: np.ndarray
    patterns: np.ndarray  # by query, for few inner points and for all

    @classmethod
    def of(cls, queries: Sequence[Query]) -> "Prefilter":
        snapped, surfaces = [], []
        for query in queries:
            surface = query.coarse
            radii = np.linalg.norm(surface[:3], axis=0)
            near = np.resize(np.flatnonzero(radii <= max(REACH, np.sort(radii)[POINTS // 4])), POINTS)
            points = surface[:3, near].T * np.minimum(REACH / radii[near], 1)[:, None]
            snapped.append(scan.snapped_offsets(points, scan.spread_rotations(ROTATIONS), 1))
            order = np.r_[near, np.setdiff1d(np.arange(surface.shape[1]), near)][:FINE_POINTS]
            surfaces.append(surface[:, order] / np.c_[[SPACING] * 3 + [1] * 4])
        everything = np.vstack([offsets for offsets, _ in snapped])
        keys = (everything**2).sum(axis=1) << 24 | (everything + 64) @ [1 << 16, 1 << 8, 1]  # shell by shell
        _, first, places = np.unique(keys, return_index=True, return_inverse=True)
        starts = np.cumsum([0, *(len(offsets) for offsets, _ in snapped)])
        rows = [
            places[start:].astype(np.uint16)[own] for start, (_, own) in zip(starts, snapped, strict=False)
        ]
        depths = np.array([query.depth for query in queries], np.float32)
        inner = np.array([query.inner.take(range(INNER_POINTS), 1, mode="wrap") for query in queries])
        patterns = np.zeros((len(queries), 2, INNER_POINTS, interior.CHANNELS), np.float32)
        for own, query in zip(patterns, queries, strict=True):
            for padded, pattern in zip(own, map(query.pattern, (POINTS, INNER_POINTS)), strict=True):
                padded[: len(pattern)] = BACKBONE_WEIGHT * pattern
        return cls(everything[first], np.array(rows), np.array(surfaces, np.float32), depths, inner, patterns)

    def row(self, arrays: Description) -> np.ndarray:
        """For each query, how well it agrees in the best pose that was found. Then the target's traits."""
        sketch, backbone, size = (
            arrays["sketch"],
            packing.backbone_grid(arrays),
            packing.volume_and_area(arrays),
        )
        scores = _scores(
            np.ascontiguousarray(sketch),
            with_slopes(sketch * np.float32(DISTANCE_STEP)),
            _REWARDS,
            1 + int(size[0] / VOLUME_PER_BLOCK),
            self.offsets,
            self.rows,
            scan.spread_rotations(ROTATIONS),
            self.surfaces,
            self.depths,
            backbone,
            self.inner,
            self.patterns,
        )
        return np.r_[scores, np.log(size), backbone_traits(backbone[sketch < 0])].astype(np.float32)


def excess(rows: np.ndarray, queries: int) -> np.ndarray:
    """By query and target. Chance favours some targets. Most are unrelated, so the scores show which."""
    traits = (rows[:, queries:] - rows[:, queries:].mean(axis=0)) / (rows[:, queries:].std(axis=0) + 1e-6)
    terms = np.column_stack([np.ones(len(rows)), traits, np.tanh(traits[:, 0]), np.tanh(traits[:, 0]) ** 2])
    ridge, found = np.diag([0, 0.1, 0.1, *[3] * (terms.shape[1] - 3)]), []
    for scores in rows[:, :queries].T:
        usual = np.ones(len(scores), bool)
        for _ in range(2):
            known = terms[usual]
            residuals = scores - terms @ np.linalg.solve(known.T @ known + ridge, known.T @ scores[usual])
            usual = residuals <= np.quantile(residuals, 0.9)
        found.append(residuals)
    return np.array(found)


@kernel()
def _lattice(sketch: np.ndarray, rewards: np.ndarray, margin: int) -> np.ndarray:
    """The rewards at the sketch's voxels and, second, at the middle of each cube of them."""
    nx, ny, nz = sketch.shape
    both = np.zeros((2, nx + 2 * margin, ny + 2 * margin, nz + 2 * margin), np.uint8)
    for i in range(nx - 1):
        for j in range(ny - 1):
            for k in range(nz - 1):
                total = 4
                for corner in range(8):
                    total += sketch[i + (corner >> 2), j + (corner >> 1 & 1), k + (corner & 1)]
                both[0, i + margin, j + margin, k + margin] = rewards[sketch[i, j, k] & 255]
                both[1, i + margin, j + margin, k + margin] = rewards[total >> 3 & 255]
    return both


@kernel()
def _deepest(sketch: np.ndarray, count: int) -> np.ndarray:
    """Rows of a voxel and its value, on a body-centred lattice of 4 Å."""
    found = np.empty((sketch.size // 2 + 8, 4), np.int64)
    size = 0
    for i in range(sketch.shape[0]):
        for j in range(i % 2, sketch.shape[1], 2):
            for k in range(i % 2, sketch.shape[2], 2):
                found[size] = i, j, k, np.int64(sketch[i, j, k])
                size += 1
    most = np.searchsorted(np.cumsum(np.bincount(found[:size, 3] + 128)), min(count, size)) - 128
    deep = np.flatnonzero(found[:size, 3] <= most)
    order = deep[np.argsort(found[deep, 3], kind="mergesort")]
    return found[order[np.minimum(np.arange(count), len(order) - 1)]]


@kernel(fastmath=True)
def _scores(
    sketch: np.ndarray,
    cells: np.ndarray,
    rewards: np.ndarray,
    blocks: int,
    offsets: np.ndarray,
    rows: np.ndarray,
    rotations: np.ndarray,
    surfaces: np.ndarray,
    depths: np.ndarray,
    backbone: np.ndarray,
    inner: np.ndarray,
    patterns: np.ndarray,
) -> np.ndarray:
    margin = int(REACH) // 2 + 2
    both, centres = _lattice(sketch, rewards, margin), _deepest(sketch, blocks * LANES)
    flat, (half, across, up, _) = both.ravel(), both.strides
    starts = (centres[:, 0] + margin) * across + (centres[:, 1] + margin) * up + centres[:, 2] + margin
    steps = (
        (offsets[:, 0] & 1) * half
        + (offsets[:, 0] >> 1) * across
        + (offsets[:, 1] >> 1) * up
        + (offsets[:, 2] >> 1)
    )
    space = np.empty(LANES * (len(offsets) + 1), np.uint8)
    aligned = LANES - np.int64(space.ctypes.data) % LANES
    table = space[aligned : aligned + LANES * len(offsets)].reshape(-1, LANES)
    best = np.zeros((len(rows), len(rotations)), np.int64)  # the sum, then the centre
    for block in range(blocks):
        wanted = np.flatnonzero((-_UNIT * centres[block * LANES, 3] >= DEPTH_SHARE * depths) | (block == 0))
        if len(wanted) == 0:
            break
        own = starts[block * LANES : (block + 1) * LANES]
        for row in range(len(steps)):
            for lane in range(LANES):
                table[row, lane] = flat[np.uint64(own[lane] + steps[row])]
        for query in wanted:
            for rotation in range(len(rotations)):
                found = np.int64(best_lane(table, rows[query, rotation]))  # type: ignore[call-arg]
                placed = found // LANES << 32 | block * LANES + found % LANES
                best[query, rotation] = max(best[query, rotation], placed)
    scores = np.empty(len(rows), np.float32)
    for at in range(len(rows)):
        poses = _chosen(rotations, centres, best[at], POSES + 8 * (blocks - 1))
        scores[at] = _refined(cells, surfaces[at], backbone, inner[at], patterns[at], poses)
    return scores


@kernel(fastmath=True)
def _chosen(rotations: np.ndarray, centres: np.ndarray, best: np.ndarray, count: int) -> np.ndarray:
    sums = best >> 32
    tally, least, count = np.bincount(sums), sums.max(), min(count, len(sums))
    total = tally[least]
    while total < count:
        least -= 1
        total += tally[least]
    chosen = np.flatnonzero(sums >= least)[: 2 * count]
    poses = np.empty((len(chosen), 3, 4), np.float32)
    for at, rotation in enumerate(chosen):
        poses[at, :, :3], poses[at, :, 3] = rotations[rotation], centres[best[rotation] & 0xFFFFFFFF, :3]
    return poses


@kernel(fastmath=True)
def _refined(
    cells: np.ndarray,
    surface: np.ndarray,
    backbone: np.ndarray,
    inner: np.ndarray,
    patterns: np.ndarray,
    poses: np.ndarray,
) -> float:
    """Widths and shifts are in the sketch's voxels, but the backbone is looked up in Å."""
    few, in_angstroms = np.ascontiguousarray(surface[:, :POINTS]), np.array([1, 1, 1, SPACING], np.float32)
    refine(cells, few, poses, np.array([1.25, 1.0, 0.75], np.float32))
    scores = interior.overlaps(backbone, inner, patterns[0, :POINTS], poses * in_angstroms)
    poses = poses[np.argsort(-scores - agreement(cells, few, poses, 0.5))[:FINALISTS]]
    refine(cells, surface, poses, np.array([0.75, 0.6, 0.5], np.float32))
    scores = interior.overlaps(backbone, inner, patterns[1], poses * in_angstroms)
    return (scores + agreement(cells, surface, poses, 0.35)).max()
