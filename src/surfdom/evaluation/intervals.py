"""What a score, or the difference of two, could be on other classes, queries and items of the same kind.

The class is the unit of chance, since its queries rise and fall together. Arrays have a row for each class.
"""

import numpy as np
from scipy.special import stdtr, stdtrit

LEVEL = 0.05
# By how much one query's NN, first tier, second tier, MRR and mAP typically move when a method slips.
_SLIPS = np.array([1.0, 0.3, 0.3, 0.6, 0.3])
_UNSEEN_SLIPS = 0.3
# A few classes can agree by luck, so their variance gets a little added. See benchmarks/intervals.py.
_SCORE_FLOOR, _DIFFERENCE_FLOOR = 0.2, 0.003


def score_interval(means: np.ndarray) -> np.ndarray:
    """Both ends: Wilson's, with Student's t, on the sample size that the variance implies."""
    classes, score = len(means), means.mean(axis=0)
    if classes < 2:
        return np.array([np.zeros_like(score), np.ones_like(score)])
    most = np.maximum(score * (1 - score), 0)  # the variance of classes that score 0 or 1
    share = np.divide(means.var(axis=0, ddof=1), most, out=np.ones_like(most), where=most > 1e-12)
    pull = stdtrit(classes - 1, 1 - LEVEL / 2) ** 2 * np.minimum(share + _SCORE_FLOOR / classes, 1) / classes
    reach = np.sqrt(pull * most + pull**2 / 4)
    return np.clip([(score + pull / 2 - reach) / (1 + pull), (score + pull / 2 + reach) / (1 + pull)], 0, 1)


def paired_difference(first: np.ndarray, second: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The difference, its lower and upper ends, and its p-value, by Student's t on the classes' differences.

    Where two methods tie in most classes, the few that differ understate the variance, or there are none. So
    ties add a share of a slip that was not seen. `queries` is their number in each class.
    """
    differences, classes = first - second, len(first)
    mean = differences.mean(axis=0)
    if classes < 2:
        return np.array([mean, *np.broadcast_to([[-1.0], [1.0], [1.0]], (3, len(mean)))])
    ties = (np.abs(differences) < 1e-12).mean(axis=0)
    unseen = _UNSEEN_SLIPS * ties**2 * _SLIPS**2 * np.mean(1 / queries) + _DIFFERENCE_FLOOR
    error = np.sqrt((differences.var(axis=0, ddof=1) + unseen / classes) / classes)
    reach = stdtrit(classes - 1, 1 - LEVEL / 2) * error
    ends = np.clip([mean - reach, mean + reach], -1, 1)
    return np.array([mean, *ends, 2 * stdtr(classes - 1, -np.abs(mean) / error)])


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values that allow for their number."""
    order, adjusted = np.argsort(p_values, kind="stable"), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
