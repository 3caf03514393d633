"""How well unrelated surfaces of given sizes agree by chance.

The logarithm of their best agreement is a smooth function of the two sizes, plus noise whose spread also
depends on them. The noise's upper tail is exponential, as befits the best of many tries.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from surfdom.methods.base import Description

FILE = Path(__file__).with_name("null_model.json")
_TAIL_SHARE = 0.03
_LEVELS = np.r_[1, np.linspace(0.99, _TAIL_SHARE, 25)]
_RATIO_KNOTS = (-1.5, -0.7, -0.3, 0.4, 1.2)
_SPREAD_TERMS = 5


def size_of(description: Description) -> np.ndarray:
    """The volume, and the area and greatest depth for that volume: a ragged surface is hard to match."""
    volume, area = float(description["volume"]), description["fine_surface"].shape[1]
    return np.log(
        [volume / 10_000, area / volume**0.85, max(description["lattice_depths"].max(), 1) / volume**0.25]
    )


@dataclass(frozen=True)
class NullModel:
    mean: list[float]
    log_spread: list[float]
    quantiles: list[float]  # of the standardised noise, which exceeds them with the chances _LEVELS
    tail_scale: float
    least: list[float]  # of the sizes that it was fitted on
    most: list[float]

    @classmethod
    def fitted(cls, agreements: np.ndarray, queries: np.ndarray, targets: np.ndarray) -> "NullModel":
        """From unrelated pairs, with a row of `size_of` for each side."""
        terms, values = _terms(queries, targets), np.log(agreements)
        mean = _ridge(terms, values)
        residuals = values - terms @ mean
        log_spread = _ridge(terms[:, :_SPREAD_TERMS], np.log(np.abs(residuals) + 0.02))
        noise = residuals / np.exp(terms[:, :_SPREAD_TERMS] @ log_spread)
        quantiles = np.quantile(noise, 1 - _LEVELS)
        tail_scale = np.quantile(noise[noise > quantiles[-1]] - quantiles[-1], 1 - 1 / np.e)
        sizes = np.vstack([queries, targets])
        parts = (mean, log_spread, quantiles, tail_scale, sizes.min(axis=0), sizes.max(axis=0))
        return cls(*(np.round(part, 5).tolist() for part in parts))

    def p_value(self, agreement: float, query: np.ndarray, target: np.ndarray) -> float:
        """Sizes are held to the fitted range, but for a small or smooth query, which chance favours more."""
        query = np.clip(query, [-np.inf, -np.inf, self.least[2]], self.most)
        terms = _terms(query[None], np.clip(target, self.least, self.most)[None])[0]
        spread = np.exp(terms[:_SPREAD_TERMS] @ self.log_spread)
        noise = (np.log(max(agreement, 1e-6)) - terms @ self.mean) / spread
        beyond = max(noise - self.quantiles[-1], 0)
        return float(np.interp(noise, self.quantiles, _LEVELS) * np.exp(-beyond / self.tail_scale))


@cache
def shipped(track: str) -> NullModel:
    return NullModel(**json.loads(FILE.read_text())[track])


def _terms(queries: np.ndarray, targets: np.ndarray) -> np.ndarray:
    size, ratio = queries[:, 0], targets[:, 0] - queries[:, 0]
    smaller = np.minimum(ratio, 0)
    bends = [np.maximum(ratio - knot, 0) for knot in _RATIO_KNOTS]
    forms = [queries[:, 1:], targets[:, 1:], targets[:, 1:] * np.clip(ratio, 0, 1)[:, None]]
    return np.column_stack(
        [np.ones_like(size), size, ratio, smaller, *forms, size**2, size * ratio, size * smaller, *bends]
    )


def _ridge(terms: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.linalg.solve(terms.T @ terms + 0.01 * np.eye(terms.shape[1]), terms.T @ values)
