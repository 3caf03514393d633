"""Retrieval metrics of one ranking. Among tied items, each is its expected value over all orders."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surfdom.cache.kernels import kernel

METRICS = ("nn", "first_tier", "second_tier", "mrr", "map")
RECALL_LEVELS = np.arange(1, 21) / 20


@dataclass(frozen=True, eq=False)
class Ranking:
    """Items in blocks of equal dissimilarity. Positions count from 0."""

    starts: np.ndarray  # for each item, the first position of its block; -1 if it is left out
    sizes: np.ndarray  # at each block's first position, its size

    @classmethod
    def of(cls, dissimilarities: np.ndarray, ranked: np.ndarray | None = None) -> "Ranking":
        """`ranked` marks the items that take part."""
        chosen = slice(None) if ranked is None else ranked
        _, block, counts = np.unique(dissimilarities[chosen], return_inverse=True, return_counts=True)
        first = np.cumsum(counts) - counts
        starts, sizes = np.full(len(dissimilarities), -1, np.int32), np.zeros(len(block), np.int32)
        starts[chosen], sizes[first] = first[block], counts
        return cls(starts, sizes)

    @cached_property
    def _harmonic(self) -> np.ndarray:
        return np.r_[0, np.cumsum(1 / np.arange(1, len(self.sizes) + 1))]

    def metrics(self, relevant: np.ndarray) -> np.ndarray:
        """The METRICS for each row of item indices."""
        starts = self.starts[np.atleast_2d(relevant)]
        starts.sort(axis=1)
        return _expected_metrics(starts, self.sizes, self._harmonic)

    def share_in_top(self, count: int) -> np.ndarray:
        """For each item, the chance that it is among the first `count`."""
        share = np.clip((count - self.starts) / np.maximum(self.sizes[self.starts], 1), 0, 1)
        return np.where(self.starts < 0, 0, share)

    def precision_at_recall(self, relevant: np.ndarray) -> np.ndarray:
        """The precision at the rank where each of RECALL_LEVELS is first reached."""
        first = np.flatnonzero(self.sizes)
        found = np.bincount(self.starts[relevant], minlength=len(self.sizes))[first]
        hits = np.cumsum(np.repeat(found / self.sizes[first], self.sizes[first]))
        at = np.minimum(np.searchsorted(hits, RECALL_LEVELS * len(relevant) * (1 - 1e-9)), len(hits) - 1)
        return hits[at] / (at + 1)


@kernel(error_model="numpy")
def _expected_metrics(starts: np.ndarray, sizes: np.ndarray, harmonic: np.ndarray) -> np.ndarray:
    result = np.zeros((len(starts), 5))
    count = starts.shape[1]
    for row in range(len(starts)):
        before, first_tier, second_tier, precisions = 0, 0.0, 0.0, 0.0
        while before < count:
            start, found = starts[row, before], 1
            while before + found < count and starts[row, before + found] == start:
                found += 1
            size = sizes[start]
            density = found / size
            if before == 0:
                result[row, 0] = density if start == 0 else 0.0
                none_yet = 1.0
                for step in range(size - found + 1):
                    chance = found / (size - step)
                    result[row, 3] += none_yet * chance / (start + step + 1)
                    none_yet *= 1 - chance
            first_tier += density * min(max(count - start, 0), size)
            second_tier += density * min(max(2 * count - start, 0), size)
            if size == 1:
                precisions += (before + 1) / (start + 1)
            else:
                # A relevant item at step j of the block follows `before` + j * `others` more, on average.
                others = (found - 1) / (size - 1)
                inverse_ranks = harmonic[start + size] - harmonic[start]
                precisions += density * ((before + 1 - others * (start + 1)) * inverse_ranks + others * size)
            before += found
        result[row, 1] = first_tier / count
        result[row, 2] = second_tier / count
        result[row, 4] = precisions / count
    return result
