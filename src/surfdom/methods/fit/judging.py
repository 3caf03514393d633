"""From a match's evidence to the chance that an unrelated pair gives as much. `training/judges.py` fits it.

The score is a weighted sum of the evidence. Among unrelated pairs, its mean and spread depend on traits of
both surfaces, such as size. What remains has one distribution, with an exponential upper tail.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import log_ndtr, ndtri_exp

FILE = Path(__file__).with_name("judges.json")
LEVELS = np.r_[0.9999, 0.999, np.linspace(0.99, 0.05, 20), 0.03, 0.02, 0.01]
_HALF_WAY = 3 * np.log(10)  # p = 0.001 has a dissimilarity of 0.5


@dataclass(frozen=True, eq=False)
class Judge:
    """Traits are the query's, then the target's. Each side's first is the logarithm of its size."""

    weights: np.ndarray
    least: np.ndarray  # of the traits that it was fitted on
    most: np.ndarray
    hidden: (
        np.ndarray
    )  # a small network takes the traits to the mean and the log spread; last rows are biases
    output: np.ndarray
    quantiles: np.ndarray  # of the standard score, which exceeds them with the chances LEVELS
    tail_scale: np.ndarray
    smallest: np.ndarray  # the least size of query that gets a p-value
    potential: np.ndarray  # its weight, its mean by chance, and its log spread as a line in the query's size

    def standard_scores(self, evidence: np.ndarray, traits: np.ndarray) -> np.ndarray:
        scaled = self.scaled(traits)
        expected = np.tanh(scaled @ self.hidden[:-1] + self.hidden[-1]) @ self.output[:-1] + self.output[-1]
        return (evidence @ self.weights - expected[..., 0]) / np.exp(expected[..., 1])

    def scaled(self, traits: np.ndarray) -> np.ndarray:
        return np.clip(4 * (traits - self.least) / (self.most - self.least) - 2, -2, 2)

    def log_p(self, evidence: np.ndarray, traits: np.ndarray) -> np.ndarray:
        scores = self.standard_scores(evidence, traits)
        below = np.log(LEVELS[0]) * np.exp(np.minimum(scores - self.quantiles[0], 0))
        beyond = np.maximum(scores - self.quantiles[-1], 0) / self.tail_scale
        return np.where(
            scores < self.quantiles[0], below, np.interp(scores, self.quantiles, np.log(LEVELS)) - beyond
        )

    def with_potential(self, log_p: np.ndarray, similarity: np.ndarray, traits: np.ndarray) -> np.ndarray:
        """Stouffer's weighted sum, since shape and potential agree by chance independently."""
        weight, mean, spread, slope = self.potential
        standard = (similarity - mean) / np.exp(spread + slope * self.scaled(traits)[..., 0])
        return log_ndtr((ndtri_exp(np.minimum(log_p, -1e-300)) - weight * standard) / np.hypot(1, weight))

    def knows(self, query: np.ndarray, target: np.ndarray) -> bool:
        sizes, at = np.array([query[0], target[0]]), [0, len(query)]
        return bool(
            query[0] >= self.smallest and np.all((self.least[at] <= sizes) & (sizes <= self.most[at]))
        )


@cache
def shipped(kind: str) -> Judge:
    """`whole`, `profile` or `site`."""
    return Judge(**{name: np.array(values) for name, values in json.loads(FILE.read_text())[kind].items()})


def dissimilarity_of(log_p: float) -> float:
    """It rises with the p-value, and exists even for sizes that get none."""
    return float(_HALF_WAY / (_HALF_WAY - log_p))
