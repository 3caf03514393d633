"""Every score table, from dissimilarity matrices."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from surfdom.errors import InputError
from surfdom.evaluation import differences, intervals, statistics
from surfdom.evaluation.metrics import METRICS, RECALL_LEVELS, Ranking
from surfdom.evaluation.truth import PROTOCOLS, Question, Truth
from surfdom.formats.tables import read_tsv, write_tsv

_WHO = ["track", "method", "protocol"]
_BOUNDS = [f"{metric}_{part}" for metric in METRICS for part in ("low", "high", "p")]
_LIKE_BEST = [f"{metric}_like_best" for metric in METRICS]
_COLUMNS = {
    "summary": [
        *METRICS,
        "embedded_recall",
        "kind",
        "queries",
        "classes",
        "resampled",
        *_BOUNDS,
        *_LIKE_BEST,
        "uses",
    ],
    "per_query": ["query", "class", "scorable", "relevant", *METRICS],
    "per_class": ["class", "size", "queries", *METRICS],
    "composites": ["class", "size", "queries", *METRICS],
    "confusion": ["class", "retrieved", "share"],
    "precision_recall": ["class", "recall", "precision"],
    "ranking": ["metric", "rank", "z_sum_floor_minus_2", "z_sum_floor_0"],
    "differences": differences.COLUMNS,
}
_TEXT = {
    "kind",
    "resampled",
    "class",
    "scorable",
    "retrieved",
    "metric",
    "other_track",
    "other",
    "uses",
    *_LIKE_BEST,
}
Rows = dict[str, list[dict[str, Any]]]


@dataclass(frozen=True, eq=False)
class Submission:
    method: str
    track: str
    kind: str
    matrix: np.ndarray  # a row per query; lower is more alike
    poses: pd.DataFrame | None = None  # by query and item, for the best hits of a method that finds them
    uses: str = ""  # besides the two surfaces: collection, training or atoms


@dataclass(frozen=True, eq=False)
class Scores:
    summary: pd.DataFrame
    per_query: pd.DataFrame
    per_class: pd.DataFrame
    composites: pd.DataFrame
    confusion: pd.DataFrame
    precision_recall: pd.DataFrame
    ranking: pd.DataFrame
    differences: pd.DataFrame

    def save(self, folder: str | Path) -> None:
        for field in reversed(fields(self)):
            write_tsv(Path(folder, f"{field.name}.tsv"), getattr(self, field.name), "%.10g")

    @classmethod
    def load(cls, folder: Path) -> "Scores":
        numeric = {name: [c for c in columns if c not in _TEXT] for name, columns in _COLUMNS.items()}
        return cls(**{name: read_tsv(folder / f"{name}.tsv", numeric[name]) for name in _COLUMNS})


def score(truth: Truth, submissions: Iterable[Submission], seed: int = 0) -> Scores:
    """Score each submission, and `chance` on each track, under both protocols."""
    submissions = list(submissions)
    if any(entry.method == "chance" for entry in submissions):
        raise InputError("the method name 'chance' is taken; give yours another")
    constant = np.zeros((len(truth.query_ids), truth.carries.shape[1]), np.int8)
    tracks = list(dict.fromkeys(entry.track for entry in submissions)) or ["shape"]
    everyone = [*submissions, *(Submission("chance", track, "chance", constant) for track in tracks)]
    pairs = sum(len(question.relevant) for question in truth.query_questions("paper"))
    permutations = statistics.label_permutations(constant.shape[1], pairs, seed)

    rows: Rows = defaultdict(list)
    for entry in sorted(everyone, key=lambda entry: tracks.index(entry.track)):
        for protocol in PROTOCOLS:
            who = {"track": entry.track, "method": entry.method, "protocol": protocol}
            for name, found in _judge(truth, entry, protocol, permutations).items():
                rows[name] += [who | row for row in found]
    tables = {name: pd.DataFrame(rows[name], columns=_WHO + columns) for name, columns in _COLUMNS.items()}
    competing = {entry.method for entry in submissions if entry.kind != "reference"}
    tables["ranking"] = _z_ranking(tables["per_query"], competing)
    tables["differences"] = pairs_of_methods = differences.paired_differences(
        tables["per_class"], tables["summary"]
    )
    for metric, column in zip(METRICS, _LIKE_BEST, strict=True):
        tables["summary"][column] = differences.like_best(tables["summary"], pairs_of_methods, metric)
    return Scores(**tables)


def mean_average_precision(truth: Truth, matrix: np.ndarray) -> float:
    """As in the summary, under the paper's protocol."""
    questions = [question for question in truth.query_questions("paper") if len(question.relevant)]
    values = np.array([Ranking.of(matrix[q.rows[0]]).metrics(q.relevant)[0] for q in questions])
    return float(statistics.class_mean(values, [q.name for q in questions])[-1]) if questions else np.nan


def looks_reversed(truth: Truth, matrix: np.ndarray) -> bool:
    """Whether the matrix scores below chance, and its opposite far above."""
    questions = [question for question in truth.query_questions("paper") if len(question.relevant)]
    if not questions:
        return False
    given, opposite, chance = (
        np.mean([Ranking.of(values[q.rows[0]]).metrics(q.relevant)[0, -1] for q in questions])
        for values in (matrix, -matrix, np.zeros(matrix.shape, np.int8))
    )
    return bool(given < chance and opposite - chance > 0.15 * (1 - chance))


@dataclass(frozen=True, eq=False)
class _Answer:
    question: Question
    metrics: np.ndarray
    precision: np.ndarray
    confusion: np.ndarray
    embedded: np.ndarray  # for each embedded item, the chance that it is in the first tier
    permuted: np.ndarray | None


def _answer(truth: Truth, question: Question, matrix: np.ndarray, permutations: np.ndarray | None) -> _Answer:
    ranking = Ranking.of(matrix[question.rows].min(axis=0), question.ranked)
    top = ranking.share_in_top(len(question.relevant))
    permuted = None
    if permutations is not None:
        permuted = ranking.metrics(
            statistics.shuffled_items(permutations, question.relevant, question.ranked)
        )
    return _Answer(
        question,
        ranking.metrics(question.relevant)[0],
        ranking.precision_at_recall(question.relevant),
        truth.confusion(question, top),
        top[truth.embedded(question)],
        permuted,
    )


def _judge(truth: Truth, entry: Submission, protocol: str, permutations: np.ndarray) -> Rows:
    rows: Rows = defaultdict(list)
    shuffles = None if entry.kind == "chance" else permutations
    answers = []
    for question in truth.query_questions(protocol):
        count = len(question.relevant)
        row = {"query": truth.query_ids[question.rows[0]], "class": question.name, "relevant": count}
        if count:
            answers.append(_answer(truth, question, entry.matrix, shuffles))
            row |= _named(answers[-1].metrics)
        rows["per_query"].append(row | {"scorable": "yes" if count else "no"})
    for name in truth.classes:
        _add_class(rows, "per_class", truth, [answer for answer in answers if answer.question.name == name])
    for question in truth.composite_questions(protocol):
        if len(question.relevant):
            _add_class(rows, "composites", truth, [_answer(truth, question, entry.matrix, None)])
    counts = {
        "kind": entry.kind,
        "uses": entry.uses,
        "queries": len(answers),
        "classes": len(rows["per_class"]),
    }
    rows["summary"].append(counts | (_summary(answers) if answers else {}))
    return rows


def _add_class(rows: Rows, table: str, truth: Truth, answers: list[_Answer]) -> None:
    if not answers:
        return
    name, members = answers[0].question.name, answers[0].question.members
    metrics, confusion, precision = (
        np.mean([getattr(answer, part) for answer in answers], axis=0)
        for part in ("metrics", "confusion", "precision")
    )
    size = int(truth.carries[members].any(axis=0).sum())
    queries = sum(len(answer.question.rows) for answer in answers)
    rows[table].append({"class": name, "size": size, "queries": queries, **_named(metrics)})
    for retrieved, share in zip(truth.classes, confusion, strict=True):
        rows["confusion"].append({"class": name, "retrieved": retrieved, "share": share})
    for recall, value in zip(RECALL_LEVELS, precision, strict=True):
        rows["precision_recall"].append({"class": name, "recall": recall, "precision": value})


def _summary(answers: list[_Answer]) -> dict[str, Any]:
    classes = [answer.question.name for answer in answers]
    values = np.array([answer.metrics for answer in answers])
    means = statistics.class_mean(values, classes)
    low, high = intervals.score_interval(statistics.class_means(values, classes))
    p = np.ones(len(METRICS))
    if answers[0].permuted is not None:
        p = statistics.p_values(
            means, statistics.class_mean(np.array([a.permuted for a in answers]), classes)
        )
    embedded = np.concatenate([answer.embedded for answer in answers])
    bounds = _named(low, "_low") | _named(high, "_high") | _named(p, "_p")
    recall = embedded.mean() if len(embedded) else np.nan
    return {**_named(means), "embedded_recall": recall, "resampled": "classes", **bounds}


def _z_ranking(per_query: pd.DataFrame, competing: set[str]) -> pd.DataFrame:
    scored = per_query[per_query["method"].isin(competing) & (per_query["scorable"] == "yes")]
    rows = []
    for (track, protocol), group in scored.groupby(["track", "protocol"], sort=False):
        for metric in ("first_tier", "map"):
            table = group.pivot(index="query", columns="method", values=metric)
            lenient, harsh = (statistics.z_score_sums(table.to_numpy(float), floor) for floor in (0, -2))
            for at in np.argsort(-harsh, kind="stable"):
                rank = 1 + int((harsh > harsh[at] + 1e-9).sum())
                rows.append((track, table.columns[at], protocol, metric, rank, harsh[at], lenient[at]))
    return pd.DataFrame(rows, columns=_WHO + _COLUMNS["ranking"])


def _named(values: np.ndarray, suffix: str = "") -> dict[str, Any]:
    return {metric + suffix: float(value) for metric, value in zip(METRICS, values, strict=True)}
