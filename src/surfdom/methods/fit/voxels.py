"""The voxels that a solid fills on a 2 Å grid, and who neighbours whom: what the network runs on."""

from dataclasses import dataclass

import numpy as np

SPACING = 2  # Å
PATCH = 5  # Å across: each voxel starts from so much of the 1 Å field
INPUTS = PATCH**3 + 3
_REACH = 1.47  # Å outside the surface
_NEAR = 1.5  # Å; farther from the surface, the field is only as exact as its grid


@dataclass(frozen=True, eq=False)
class Voxels:
    """In a table of indices, one past the last stands for an empty voxel."""

    places: np.ndarray  # on the 2 Å grid
    inputs: np.ndarray
    neighbours: np.ndarray
    children: np.ndarray  # of each voxel of 4 Å
    slots: np.ndarray  # each voxel's place in `children`, flattened
    parent_neighbours: np.ndarray

    @classmethod
    def of(cls, field: np.ndarray) -> "Voxels":
        is_filled = filled(field)
        places, neighbours = _listed(is_filled)
        parents = np.zeros((np.array(is_filled.shape) + 1) // 2, bool)
        parents[tuple(places.T // 2)] = True
        ranks = np.cumsum(parents).reshape(parents.shape) - 1
        slots = 8 * ranks[tuple(places.T // 2)] + places % 2 @ [4, 2, 1]
        children = np.full(8 * parents.sum(), len(places), np.int32)
        children[slots] = np.arange(len(places))
        near = np.pad(np.clip(field / _NEAR, -1, 1), PATCH // 2, constant_values=1)
        depths = field[tuple(SPACING * places.T)][:, None]
        inputs = np.hstack(
            [_cubes(near, SPACING * places, PATCH), np.clip(depths / [2, 4, 7], -1, 1)], dtype=np.float32
        )
        return cls(places, inputs, neighbours, children.reshape(-1, 8), slots, _listed(parents)[1])


def filled(field: np.ndarray) -> np.ndarray:
    thinned = field[::SPACING, ::SPACING, ::SPACING]
    return thinned < max(_REACH, thinned.min() + _REACH)


def _listed(chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places = np.argwhere(chosen)
    numbers = np.full(np.array(chosen.shape) + 2, len(places), np.int32)
    numbers[1:-1, 1:-1, 1:-1][chosen] = np.arange(len(places))
    return places, _cubes(numbers, places, 3)


def _cubes(grid: np.ndarray, corners: np.ndarray, side: int) -> np.ndarray:
    strides = np.array([grid.shape[1] * grid.shape[2], grid.shape[2], 1])
    return grid.take((corners @ strides)[:, None] + strides @ np.indices((side,) * 3).reshape(3, -1))
