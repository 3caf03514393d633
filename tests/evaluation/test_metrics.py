from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from labelled import make_dataset
from sklearn.metrics import average_precision_score

from surfdom.api import score
from surfdom.evaluation import published, scores, statistics
from surfdom.evaluation.metrics import METRICS, Ranking
from surfdom.evaluation.scores import Scores, Submission, looks_reversed
from surfdom.evaluation.truth import Truth
from surfdom.formats.tables import read_tsv


def test_one_ranking_by_hand():
    ranking, relevant = Ranking.of(np.arange(8.0)), np.array([1, 3, 6])
    assert ranking.metrics(relevant)[0] == pytest.approx(
        [0, 1 / 3, 2 / 3, 1 / 2, (1 / 2 + 2 / 4 + 3 / 7) / 3]
    )
    assert ranking.precision_at_recall(relevant)[[0, 9, 19]] == pytest.approx([1 / 2, 2 / 4, 3 / 7])


@given(
    st.lists(st.tuples(st.integers(0, 2), st.booleans()), min_size=1, max_size=6).filter(
        lambda x: any(b for _, b in x)
    )
)
def test_ties_give_the_mean_over_every_order(items):
    values, is_relevant = map(np.array, zip(*items, strict=True))
    count, outcomes = is_relevant.sum(), []
    for order in permutations(range(len(items))):
        hits = is_relevant[np.lexsort([order, values])]
        ranks = np.flatnonzero(hits) + 1
        tiers = [hits[: k * count].sum() / count for k in (1, 2)]
        outcomes.append([hits[0], *tiers, 1 / ranks[0], np.mean(np.arange(1, count + 1) / ranks)])
    assert Ranking.of(values).metrics(np.flatnonzero(is_relevant))[0] == pytest.approx(
        np.mean(outcomes, axis=0)
    )


@given(st.integers(0, 10_000))
def test_average_precision_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    values, is_relevant = rng.random(200), rng.random(200) < 0.2
    ours = Ranking.of(values).metrics(np.flatnonzero(is_relevant))[0, -1]
    assert ours == pytest.approx(average_precision_score(is_relevant, -values))


def row(table, method="method", protocol="paper", **where):
    for column, value in {"method": method, "protocol": protocol, **where}.items():
        table = table[table[column.rstrip("_")] == value]
    return table.iloc[0] if len(table) == 1 else table


def test_perfect_reversed_and_constant_matrices(tmp_path):
    dataset = make_dataset(tmp_path, list("aabb"), list("aaabbb" + "c" * 14))
    truth = Truth.of(dataset)
    perfect = 1.0 - truth.carries[[0, 0, 1, 1]]
    best, worst, constant = (score(matrix, dataset).summary for matrix in (perfect, -perfect, 0 * perfect))
    assert row(best)[list(METRICS)].tolist() == pytest.approx([1] * 5)
    assert row(worst)[list(METRICS)].tolist() == pytest.approx(
        [0, 0, 0, 1 / 18, (1 / 18 + 2 / 19 + 3 / 20) / 3]
    )
    assert row(constant)[list(METRICS)].tolist() == row(constant, "chance")[list(METRICS)].tolist()
    assert row(constant)[["nn", "first_tier", "second_tier"]].tolist() == pytest.approx([0.15, 0.15, 0.3])
    assert (row(best)["map_p"], row(constant)["map_p"], row(worst)["map_p"]) == (0.001, 1, 1)
    assert [looks_reversed(truth, matrix) for matrix in (perfect, -perfect, 0 * perfect)] == [
        False,
        True,
        False,
    ]


def test_protocols_composites_and_confusion_by_hand(tmp_path):
    labels = ["a", "a;b", "b;c", "c", "a", "d"]
    dataset = make_dataset(tmp_path, ["a", "b", "d"], labels, {"ab": ["a", "b"]}, own={0: 0, 2: 5})
    scores = score(np.array([[0, 1, 2, 3, 4, 5], [9, 8, 0.5, 1.5, 7, 6], [5, 4, 3, 2, 1, 0]]), dataset)
    assert row(scores.per_query)["first_tier"].tolist() == pytest.approx([2 / 3, 1 / 2, 1])
    assert row(scores.summary)["first_tier"] == pytest.approx((2 / 3 + 1 / 2 + 1) / 3)
    assert row(scores.per_query, protocol="strict")["scorable"].tolist() == ["yes", "yes", "no"]
    assert row(scores.summary, protocol="strict")["first_tier"] == pytest.approx(1 / 2)
    assert row(scores.composites)[["size", "first_tier"]].tolist() == [4, 3 / 4]
    shares = row(scores.confusion, class_="a").set_index("retrieved")["share"]
    assert shares.to_dict() == pytest.approx({"a": 2 / 3, "b": 1 / 6, "c": 1 / 6, "d": 0})
    assert scores.confusion.groupby(["method", "protocol", "class"])["share"].sum().tolist() == pytest.approx(
        [1] * 14
    )
    scores.save(tmp_path / "scores")
    assert Scores.load(tmp_path / "scores").summary["map"].tolist() == pytest.approx(
        scores.summary["map"].tolist()
    )


def test_classes_weigh_equally():
    assert statistics.class_mean(np.array([[1.0], [1], [0], [0]]), list("aaab")) == pytest.approx(
        (2 / 3 + 0) / 2
    )


def test_p_values_of_random_matrices_are_uniform(tmp_path):
    dataset = make_dataset(tmp_path, list("aab"), list("aab" * 4 + "c" * 6), own={0: 0, 1: 1})
    rng = np.random.default_rng(0)
    p = np.array(
        [row(score(rng.random((3, 18)), dataset).summary, protocol="strict")["map_p"] for _ in range(100)]
    )
    assert np.quantile(p, [0.1, 0.5, 0.9]) == pytest.approx([0.1, 0.5, 0.9], abs=0.1)


def test_z_scores_by_hand():
    scores = np.array([[1.0, 1, 1, 1, 1, 0], [3, 3, 3, 3, 3, 3]])
    assert statistics.z_score_sums(scores, -2) == pytest.approx([5**-0.5] * 5 + [-2])
    assert statistics.z_score_sums(scores, 0)[-1] == 0


def test_the_papers_class_tables_give_its_summary_but_for_the_errata():
    printed, ours = (
        t.set_index(["track", "method"])
        for t in (published.printed_summary(), published.recomputed_summary())
    )
    differences = (ours - printed[ours.columns]).stack()
    assert len(differences) == 24
    assert ours.stack()[differences.abs() > 0.003].round(3).to_dict() == {
        ("shape", "APPFD", "mrr"): 0.404,
        ("electro", "3DZD", "nn"): 0.3,
        ("electro", "3DZD", "first_tier"): 0.183,
    }


def test_embedded_recall_by_hand(tmp_path):
    dataset = make_dataset(tmp_path, ["a", "b"], list("aaabbc"))
    dataset.collection["volume"] = [1e4, 2.1e4, 3e4, 2e4, 5e4, 9e4]  # the queries enclose 1e4
    matrix = np.array([[0, 1, 9, 2, 3, 4], [5, 5, 5, 0, 1, 1]])
    # Of the three large relevant items, one is in its first tier, one is not, and one ties for a place.
    assert row(score(matrix, dataset).summary)["embedded_recall"] == pytest.approx((1 + 0 + 1 / 2) / 3)


def test_the_ranking_table_by_hand(tmp_path):
    truth = Truth.of(make_dataset(tmp_path, ["a", "b"], list("ab")))
    right = 1.0 - np.eye(2)
    matrices = {"both": right, "one": right[[0, 0]], "none": -right, "seer": right}
    entries = [
        Submission(name, "shape", "reference" if name == "seer" else "method", m)
        for name, m in matrices.items()
    ]
    scores.score(truth, entries).save(tmp_path)
    table = read_tsv(tmp_path / "ranking.tsv", ["rank", "z_sum_floor_minus_2", "z_sum_floor_0"])
    table = table.query("protocol == 'paper' and metric == 'first_tier'")
    # The first tiers are (1, 1, 0) and (1, 0, 0), whose z-scores are (h, h, -2h) and (2h, -h, -h).
    h = 0.5**0.5
    assert table[["method", "rank"]].to_numpy().tolist() == [["both", 1], ["one", 2], ["none", 3]]
    assert table["z_sum_floor_minus_2"].tolist() == pytest.approx([3 * h, 0, -3 * h])
    assert table["z_sum_floor_0"].tolist() == pytest.approx([3 * h, h, 0])


def test_strict_knows_a_protein_by_its_sequence_where_an_accession_is_lacking(tmp_path):
    dataset = make_dataset(tmp_path, list("aa"), list("aaaa"))
    dataset.queries[["uniprot", "sequence", "pdb_id"]] = [["", "CDEF", "i3"], ["P1", "CDEF", "q"]]
    dataset.collection[["uniprot", "sequence"]] = [["P2", "ACDEFG"], ["", "DEF"], ["P1", "WWW"], ["", "YYY"]]
    assert Truth.of(dataset).own_items == [[0, 1], [1, 2]]
