"""How often the intervals hold the truth, and how wide they are. Usage: intervals.py [BENCHMARKS]

Classes differ in difficulty, and a class's queries share half of their noise. A second method is a little
weaker, and shares half of the first one's noise.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd

from surfdom.evaluation import intervals
from surfdom.evaluation.metrics import METRICS

ITEMS_PER_CLASS, MOST_QUERIES, POOL = 6, 5, 4000
SIGNALS = {"weak": 1.0, "middling": 2.0, "strong": 3.0}


def simulated_classes(count: int, classes: int, signal: float, seed: int = 0) -> np.ndarray:
    """Metrics by method, class, query and metric, for classes that each stand in a benchmark of `classes`."""
    rng, shape = np.random.default_rng(seed), (2, count, MOST_QUERIES, classes * ITEMS_PER_CLASS)

    def half_shared(size: tuple[int, ...]) -> np.ndarray:
        return (
            rng.standard_normal(size, np.float32) + rng.standard_normal((1, *size[1:]), np.float32)
        ) / 2**0.5

    scores = (half_shared(shape) + half_shared((2, count, 1, shape[-1]))) / 2**0.5
    scores[..., :ITEMS_PER_CLASS] += signal * np.c_[[1, 0.85]][..., None, None] + rng.normal(
        0, 0.8, (count, 1, 1)
    )
    ranks = 1 + np.sort(np.argsort(np.argsort(-scores))[..., :ITEMS_PER_CLASS])
    tiers = [(ranks <= tier * ITEMS_PER_CLASS).mean(axis=-1) for tier in (1, 2)]
    precision = (np.arange(1, ITEMS_PER_CLASS + 1) / ranks).mean(axis=-1)
    return np.stack([ranks[..., 0] == 1, *tiers, 1 / ranks[..., 0], precision], -1)


def coverage(pool: np.ndarray, classes: int, queries: int, benchmarks: int) -> pd.DataFrame:
    """The width is a multiple of 3.92 standard deviations of the estimate."""
    means, rng, rows = pool[:, :, :queries].mean(axis=2), np.random.default_rng(1), {}
    drawn = means[:, rng.integers(means.shape[1], size=(benchmarks, classes))].swapaxes(0, 1)
    counts = np.full(classes, queries)
    for name, values, ends in (
        ("score", means[0], [intervals.score_interval(first) for first, _ in drawn]),
        (
            "difference",
            means[0] - means[1],
            [intervals.paired_difference(*two, counts)[1:3] for two in drawn],
        ),
    ):
        (low, high), truth = np.swapaxes(ends, 0, 1), values.mean(axis=0)
        rows[name, "covers"] = ((low <= truth) & (truth <= high)).mean(axis=0)
        rows[name, "width"] = (high - low).mean(axis=0) / (3.92 * values.std(axis=0) / classes**0.5)
    return pd.DataFrame(rows, pd.Index(METRICS, name="metric"))


def main(benchmarks: int) -> None:
    tables = {}
    for (name, signal), classes in product(SIGNALS.items(), (5, 10, 50)):
        pool = simulated_classes(POOL, classes, signal)
        tables |= {
            (name, classes, queries): coverage(pool, classes, queries, benchmarks) for queries in (1, 2, 3, 5)
        }
    table = pd.concat(tables, names=["method", "classes", "queries"])
    print(table.groupby(["method", "classes"], sort=False).agg(["min", "mean", "max"]).round(2).to_string())
    print(table.agg(["min", "mean", "max"]).round(3).to_string())
    print(table[table.xs("covers", axis=1, level=1).min(axis=1) < 0.92].round(3).to_string())


if __name__ == "__main__":
    main(int((sys.argv[1:] or [2000])[0]))
