"""Fast operations on boolean voxel grids."""

import math
from itertools import pairwise, product

import numpy as np


def balls(shape: tuple[int, ...], centres: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """The union of balls, each of which must lie inside the grid."""
    grid = np.zeros(shape, bool)
    for radius in np.unique(radii):
        reach = int(radius)
        squares = np.arange(-reach, reach + 1) ** 2
        ball = squares[:, None, None] + squares[:, None] + squares <= radius**2
        size = len(ball)
        for x, y, z in (centres[radii == radius] - reach).tolist():
            grid[x : x + size, y : y + size, z : z + size] |= ball
    return grid


def dilate(grid: np.ndarray, squared_radius: int) -> np.ndarray:
    """The voxels within that squared distance of a set one.

    A ball is a bundle of runs along z. With z packed into bits, each run is one shifted OR of a small array.
    """
    reach = math.isqrt(squared_radius)
    offsets = [
        (x, y, math.isqrt(squared_radius - x * x - y * y))
        for x, y in product(range(-reach, reach + 1), repeat=2)
        if x * x + y * y <= squared_radius
    ]
    run = np.packbits(grid, axis=2)
    width, depth = run.shape[:2]
    result = np.zeros((width + 2 * reach, depth + 2 * reach, run.shape[2]), np.uint8)
    for half_length in range(reach + 1):
        for x, y, _ in (offset for offset in offsets if offset[2] == half_length):
            result[reach + x : reach + x + width, reach + y : reach + y + depth] |= run
        run = _widened(run)
    inner = result[reach : reach + width, reach : reach + depth]
    return np.unpackbits(inner, axis=2, count=grid.shape[2]).view(bool)


def without_cavities(solid: np.ndarray) -> np.ndarray:
    """Fill all empty space that is not joined to the grid's first wall through voxel faces."""
    empty = np.packbits(~solid, axis=2)
    outside = np.zeros_like(empty)
    outside[0] = empty[0]
    while True:
        before = outside.copy()
        for reached, free in ((outside, empty), (outside.swapaxes(0, 1), empty.swapaxes(0, 1))):
            for previous, layer in pairwise([*range(len(free)), *reversed(range(len(free) - 1))]):
                reached[layer] |= reached[previous] & free[layer]
        outside = _widened(outside) & empty
        if np.array_equal(outside, before):
            return np.unpackbits(~outside, axis=2, count=solid.shape[2]).view(bool)


def mixed_cubes(solid: np.ndarray) -> np.ndarray:
    """True at the last corner of each cube that the surface crosses."""
    some, every = solid, solid
    for axis in range(3):
        low, high = ((slice(None),) * axis + (part,) for part in (slice(-1), slice(1, None)))
        some, every = some[low] | some[high], every[low] & every[high]
    return np.pad(some & ~every, (1, 0))


def _widened(bits: np.ndarray) -> np.ndarray:
    wider = bits | (bits + bits) | (bits >> 1)
    wider[..., 1:] |= bits[..., :-1] * np.uint8(128)
    wider[..., :-1] |= bits[..., 1:] >> 7
    return wider
