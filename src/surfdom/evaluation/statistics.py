"""Summaries over queries, and their significance against chance."""

from collections.abc import Sequence

import numpy as np

_MOST_PERMUTATIONS, _FEWEST_PERMUTATIONS = 999, 199
_PERMUTATION_BUDGET = 10**8  # items visited


def class_mean(values: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """The mean over each class's queries, then over classes. Queries lie along the first axis."""
    return class_means(values, classes).mean(axis=0)


def class_means(values: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    return np.array([values[rows].mean(axis=0) for rows in _rows_by_class(classes)])


def label_permutations(items: int, relevant_pairs: int, seed: int) -> np.ndarray:
    """Shuffles of the collection. All queries share them, since queries of one class tend to agree."""
    count = np.clip(
        _PERMUTATION_BUDGET // (relevant_pairs + 5 * items), _FEWEST_PERMUTATIONS, _MOST_PERMUTATIONS
    )
    shuffles = np.tile(np.arange(items, dtype=np.int32), (count, 1))
    return np.random.default_rng(seed).permuted(shuffles, axis=1, out=shuffles)


def shuffled_items(permutations: np.ndarray, items: np.ndarray, ranked: np.ndarray) -> np.ndarray:
    """Where each shuffle sends the items. One that lands on an unranked item follows the shuffle onward."""
    moved = permutations.take(items, axis=1)
    rows, columns = np.nonzero(~ranked[moved])
    while len(rows):
        moved[rows, columns] = permutations[rows, moved[rows, columns]]
        astray = ~ranked[moved[rows, columns]]
        rows, columns = rows[astray], columns[astray]
    return moved


def p_values(observed: np.ndarray, permuted: np.ndarray) -> np.ndarray:
    return (1 + (permuted >= observed - 1e-12).sum(axis=0)) / (1 + len(permuted))


def z_score_sums(scores: np.ndarray, floor: float) -> np.ndarray:
    """CASP's ranking, from a row of scores per query and a column per method."""
    spread = scores.std(axis=1, keepdims=True)
    z = (scores - scores.mean(axis=1, keepdims=True)) / np.where(spread > 1e-12, spread, np.inf)
    return np.maximum(z, floor).sum(axis=0)


def _rows_by_class(classes: Sequence[str]) -> list[np.ndarray]:
    names = np.array(classes)
    return [np.flatnonzero(names == name) for name in dict.fromkeys(classes)]
