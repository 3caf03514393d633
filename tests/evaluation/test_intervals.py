import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from labelled import make_dataset
from scipy import stats

from surfdom.evaluation import intervals
from surfdom.evaluation.scores import Scores, Submission, score
from surfdom.evaluation.truth import Truth

SIMULATION = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/intervals.py"))


@pytest.mark.parametrize("classes", [5, 10, 50])
def test_intervals_cover_and_are_not_too_wide(classes):
    pool = SIMULATION["simulated_classes"](1000, classes, SIMULATION["SIGNALS"]["weak"] + 0.5)
    tables = [SIMULATION["coverage"](pool, classes, queries, 1000) for queries in (1, 3, 5)]
    for kind in ("score", "difference"):
        assert min(table[kind, "covers"].min() for table in tables) >= 0.92
        assert np.mean([table[kind, "width"] for table in tables]) <= 1.4


def test_classes_that_score_0_or_1_get_wilsons_interval():
    level = 2 * stats.norm.cdf(stats.t.ppf(0.975, 9)) - 1
    for hits in (0, 7, 10):
        expected = stats.binomtest(hits, 10).proportion_ci(level, "wilson")
        assert intervals.score_interval((np.arange(10) < hits)[:, None] * 1.0).ravel() == pytest.approx(
            expected
        )


def test_a_paired_difference_is_students_among_many_classes():
    first, second = np.random.default_rng(0).random((2, 60, 5))
    expected = stats.ttest_rel(first, second)
    found = intervals.paired_difference(first, second, np.full(60, 2))
    assert found[1:] == pytest.approx(np.array([*expected.confidence_interval(), expected.pvalue]), abs=1e-3)


@given(arrays(float, st.tuples(st.just(2), st.integers(1, 8), st.just(5)), elements=st.floats(0, 1)))
def test_an_interval_holds_its_estimate_and_is_never_a_point(means):
    low, high = intervals.score_interval(means[0])
    assert np.all(
        (low - 1e-9 <= means[0].mean(axis=0)) & (means[0].mean(axis=0) <= high + 1e-9) & (low < high)
    )
    mean, low, high, p = intervals.paired_difference(*means, np.ones(means.shape[1]))
    assert np.all((low <= mean) & (mean <= high) & (low < high))
    assert np.array_equal(p < 0.05, (low > 0) | (high < 0))


def test_holm_by_hand():
    assert intervals.holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def noisy_methods(folder, signals, seed):
    names = list("abcdefghijkl")
    is_relevant, rng = np.repeat(np.eye(12), 5, axis=1), np.random.default_rng(seed)
    methods = [
        Submission(f"m{at}", "shape", "matrix", rng.normal(size=is_relevant.shape) - signal * is_relevant)
        for at, signal in enumerate(signals)
    ]
    return score(Truth.of(make_dataset(folder, names, np.repeat(names, 5).tolist())), methods)


def test_the_tables_say_who_is_like_the_best(tmp_path):
    noisy_methods(tmp_path, [3, 3, 0.5], 0).save(tmp_path / "scores")
    scores = Scores.load(tmp_path / "scores")
    summary = scores.summary.query("protocol == 'paper'").set_index("method")
    assert summary["first_tier_like_best"].tolist() == ["yes", "yes", "no", ""]
    pairs = scores.differences.query("protocol == 'paper' and metric == 'map'").set_index(["method", "other"])
    assert pairs.loc[("m0", "m2"), "difference"] == pytest.approx(summary["map"]["m0"] - summary["map"]["m2"])
    assert pairs.loc[("m0", "m2"), "low"] == -pairs.loc[("m2", "m0"), "high"] > 0


def test_equal_methods_are_seldom_told_apart(tmp_path):
    summaries = [noisy_methods(tmp_path, [1.5] * 6, seed).summary for seed in range(25)]
    assert sum("no" in set(summary["first_tier_like_best"]) for summary in summaries) <= 2
