"""Saying a match in residues. It is for reading only, and no ranking sees it."""

import numpy as np
from scipy.spatial import KDTree

from surfdom.cache.kernels import kernel

_INSIDE = 1.0  # Å outside the query's blurred surface, at the most
_OUTSIDE_COST, _BREAK_COST = 0.6, 7.0  # against 1 for each residue inside
_PAIR_SCALE, _FARTHEST_PAIR = 3.0, 5.0  # Å
_SIDE_CHAIN = 2.2  # Å from the alpha carbon
_LINING_POINTS = 4  # about as many Å²


def covered(distances: np.ndarray) -> np.ndarray:
    """The stretches of a chain that lie in the query, from each residue's distance to its surface."""
    return _best_stretches(np.where(distances < _INSIDE, 1.0, -_OUTSIDE_COST))


@kernel()
def _best_stretches(gains: np.ndarray) -> np.ndarray:
    """A loop that leaves the query for a few residues does not end a stretch."""
    inside, outside = np.empty(len(gains) + 1), np.empty(len(gains) + 1)
    inside[0], outside[0] = -_BREAK_COST / 2, 0.0
    for at, gain in enumerate(gains):
        inside[at + 1] = max(inside[at], outside[at] - _BREAK_COST) + gain
        outside[at + 1] = max(outside[at], inside[at])
    chosen, is_inside = np.zeros(len(gains), np.bool_), inside[-1] + _BREAK_COST / 2 > outside[-1]
    for at in range(len(gains) - 1, -1, -1):
        chosen[at] = is_inside
        is_inside = inside[at] >= outside[at] - _BREAK_COST if is_inside else inside[at] > outside[at]
    return chosen


@kernel(fastmath=True)
def aligned(ours: np.ndarray, theirs: np.ndarray) -> tuple[int, float]:
    """How many alpha carbons pair up in sequence order, within 5 Å as they lie, and their RMSD."""
    best = np.zeros((len(theirs) + 1, 3), np.float32)  # the score, the pairs and their squared distances
    for x, y, z in ours:
        score = count = total = np.float32(0)  # of the previous row, one column back
        for at in range(len(theirs)):
            squared = (x - theirs[at, 0]) ** 2 + (y - theirs[at, 1]) ** 2 + (z - theirs[at, 2]) ** 2
            above = best[at + 1, 0], best[at + 1, 1], best[at + 1, 2]
            if best[at, 0] > above[0]:
                best[at + 1, 0], best[at + 1, 1], best[at + 1, 2] = best[at, 0], best[at, 1], best[at, 2]
            paired = score + 1 / (1 + squared / _PAIR_SCALE**2)
            if squared < _FARTHEST_PAIR**2 and paired > best[at + 1, 0]:
                best[at + 1, 0], best[at + 1, 1], best[at + 1, 2] = paired, count + 1, total + squared
            score, count, total = above
    return int(best[-1, 1]), np.sqrt(best[-1, 2] / best[-1, 1]) if best[-1, 1] else np.nan


def lining(alpha_carbons: np.ndarray, patch: np.ndarray) -> np.ndarray:
    """The residues that lie behind a patch of surface. A side chain is taken to point away from the bend."""
    padded = np.pad(alpha_carbons, ((1, 1), (0, 0)), "edge")
    outward = 2 * alpha_carbons - padded[:-2] - padded[2:]
    sides = alpha_carbons + _SIDE_CHAIN * outward / (np.linalg.norm(outward, axis=1, keepdims=True) + 1e-6)
    nearest = KDTree(np.vstack([alpha_carbons, sides])).query(patch)[1] % len(alpha_carbons)
    return np.bincount(nearest, minlength=len(alpha_carbons)) >= _LINING_POINTS
