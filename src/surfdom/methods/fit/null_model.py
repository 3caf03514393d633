"""How well unrelated surfaces of given sizes agree by chance.

The logarithm of their best agreement is a smooth function of the two volumes, plus noise whose spread also
depends on them. The noise's upper tail is exponential, as befits the best of many tries.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

FILE = Path(__file__).with_name("null_model.json")
_TAIL_SHARE = 0.03
_LEVELS = np.r_[1, np.linspace(0.99, _TAIL_SHARE, 25)]
_RATIO_KNOTS = (-1.5, -0.7, -0.3, 0.0, 0.4, 1.2)


@dataclass(frozen=True)
class NullModel:
    mean: list[float]
    log_spread: list[float]
    quantiles: list[float]  # of the standardised noise, which exceeds them with the chances _LEVELS
    tail_scale: float
    volume_range: list[float]  # of the surfaces that it was fitted on

    @classmethod
    def fitted(cls, agreements: np.ndarray, queries: np.ndarray, targets: np.ndarray) -> "NullModel":
        """From unrelated pairs and their volumes."""
        terms, values = _terms(queries, targets), np.log(agreements)
        mean = _ridge(terms, values)
        residuals = values - terms @ mean
        log_spread = _ridge(terms[:, :5], np.log(np.abs(residuals) + 0.02))
        noise = residuals / np.exp(terms[:, :5] @ log_spread)
        quantiles = np.quantile(noise, 1 - _LEVELS)
        tail_scale = np.quantile(noise[noise > quantiles[-1]] - quantiles[-1], 1 - 1 / np.e)
        extremes = np.array([min(queries.min(), targets.min()), max(queries.max(), targets.max())])
        return cls(
            *(np.round(part, 5).tolist() for part in (mean, log_spread, quantiles, tail_scale, extremes))
        )

    def p_value(self, agreement: float, query: float, target: float) -> float:
        """A surface larger than any that was fitted counts as the largest."""
        query = min(query, self.volume_range[1])
        target = float(np.clip(target, *self.volume_range))
        terms = _terms(np.array([query]), np.array([target]))[0]
        noise = (np.log(max(agreement, 1e-6)) - terms @ self.mean) / np.exp(terms[:5] @ self.log_spread)
        beyond = max(noise - self.quantiles[-1], 0)
        return float(np.interp(noise, self.quantiles, _LEVELS) * np.exp(-beyond / self.tail_scale))


@cache
def shipped(track: str) -> NullModel:
    return NullModel(**json.loads(FILE.read_text())[track])


def _terms(queries: np.ndarray, targets: np.ndarray) -> np.ndarray:
    size, ratio = np.log(queries / 10_000), np.log(targets / queries)
    smaller = np.minimum(ratio, 0)
    bends = [np.maximum(ratio - knot, 0) for knot in _RATIO_KNOTS]
    return np.column_stack(
        [np.ones_like(size), size, ratio, smaller, size**2, size * ratio, size * smaller, *bends]
    )


def _ridge(terms: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.linalg.solve(terms.T @ terms + 0.01 * np.eye(terms.shape[1]), terms.T @ values)
