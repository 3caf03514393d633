"""The report's tables, as cells for the template."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from surfdom.dataset.layout import Dataset
from surfdom.evaluation import published
from surfdom.evaluation.scores import Scores
from surfdom.report.names import METRIC_NAMES, TRACK_NAMES

SIGNIFICANCE = 0.05
_KIND_NOTES = {"control": "control", "reference": "sees atoms", "custom": "yours", "matrix": "yours"}


@dataclass(frozen=True)
class Cell:
    text: str
    note: str = ""
    shade: float | None = None  # from 0 to 1
    style: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


def plain(title: str, frame: pd.DataFrame) -> Table:
    def cell(value: Any) -> Cell:
        if isinstance(value, str):
            return Cell(value, style="text")
        return Cell("–" if pd.isna(value) else f"{value:,.1f}" if isinstance(value, float) else f"{value:,}")

    return Table(title, list(frame.columns), [list(map(cell, row)) for row in frame.itertuples(index=False)])


def in_rank_order(summary: pd.DataFrame) -> pd.DataFrame:
    """Best first, then chance, then the references."""
    apart = summary["kind"].map({"chance": 1, "reference": 2}).fillna(0)
    order = summary.assign(apart=apart, is_electro=summary["track"] != "shape")
    return order.sort_values(
        ["is_electro", "apart", "first_tier"], ascending=[True, True, False], kind="stable"
    )


def leaderboards(summary: pd.DataFrame, ranking: pd.DataFrame) -> list[Table]:
    z_sums = ranking[ranking["metric"] == "first_tier"].set_index(["track", "method"])["z_sum_floor_minus_2"]
    tables = []
    for track, rows in summary.groupby("track", sort=False):
        cells = [
            [
                Cell(row["method"], _KIND_NOTES.get(row["kind"], ""), style=f"text {row['kind']}"),
                *(_with_interval(row, metric) for metric in METRIC_NAMES),
                _score(row["embedded_recall"]),
                Cell(f"{z_sums[track, row['method']]:+.1f}" if (track, row["method"]) in z_sums else ""),
            ]
            for row in rows.to_dict("records")
        ]
        tables.append(
            Table(
                TRACK_NAMES[str(track)], ["Method", *METRIC_NAMES.values(), "Embedded recall", "Σ z"], cells
            )
        )
    return tables


def potential_effect(summary: pd.DataFrame) -> Table | None:
    shape, electro = (
        summary[(summary["track"] == track) & (summary["kind"] != "chance")].set_index("method")
        for track in TRACK_NAMES
    )
    rows = [
        [Cell(name, style="text"), *(_change(shape.loc[name, m], electro.loc[name, m]) for m in METRIC_NAMES)]
        for name in shape.index
        if name in electro.index
    ]
    return (
        Table("The effect of adding the potential", ["Method", *METRIC_NAMES.values()], rows)
        if rows
        else None
    )


def per_class(scores: Scores, protocol: str) -> list[Table]:
    both = classes_and_composites(scores)
    return [
        _by_class(f"{name}: {TRACK_NAMES[str(track)].lower()}", rows, metric)
        for track, rows in both[both["protocol"] == protocol].groupby("track", sort=False)
        for metric, name in METRIC_NAMES.items()
    ]


def classes_and_composites(scores: Scores) -> pd.DataFrame:
    return pd.concat([scores.per_class, *([scores.composites] if len(scores.composites) else [])])


def beside_the_paper(dataset: Dataset, scores: Scores) -> dict[str, Any] | None:
    """The published figures next to ours, for our classes that have the accessions of one of theirs."""
    accessions = {name: set(members) for name, members in dataset.manifest["classes"].items()}
    accessions |= {
        name: set().union(*map(accessions.__getitem__, of)) for name, of in dataset.composites.items()
    }
    theirs = {
        ours: name
        for ours in accessions
        for name, members in published.ACCESSIONS.items()
        if members == accessions[ours]
    }
    if not theirs:
        return None
    paper = published.published_per_class()
    paper = paper[paper["class"].isin(theirs.values())]
    ours = classes_and_composites(scores)
    ours = ours[(ours["protocol"] == "paper") & ours["class"].isin(theirs)]
    ours = ours.assign(**{"class": ours["class"].map(theirs)}).drop_duplicates(["track", "method", "class"])
    both = pd.concat([paper.assign(method=paper["method"] + " (paper)"), ours])

    members = {name: dataset.composites.get(name, [name]) for name in theirs}
    paper_sizes = dict(zip(paper["class"], paper["size"], strict=True))
    sizes = [
        (
            theirs[name],
            paper_sizes[theirs[name]],
            sum(not set(of).isdisjoint(labels) for labels in dataset.labels),
        )
        for name, of in members.items()
    ]
    metrics = list(published.PUBLISHED_METRICS.values())
    return {
        "sizes": plain("Class sizes", pd.DataFrame(sizes, columns=["Class", "Paper", "This dataset"])),
        "summary": _published_summary(scores.summary[scores.summary["protocol"] == "paper"], metrics),
        "per_class": [
            _by_class(
                f"{METRIC_NAMES[metric]}: {TRACK_NAMES[str(track)].lower()}", rows, metric, with_sizes=False
            )
            for track, rows in both.groupby("track", sort=False)
            for metric in metrics
        ],
        "errata": plain("Errata", published.errata().rename(columns=str.capitalize)),
    }


def _published_summary(ours: pd.DataFrame, metrics: list[str]) -> Table:
    rows = []
    for row in published.printed_summary().to_dict("records"):
        mine = ours[(ours["track"] == row["track"]) & (ours["method"] == published.OUR_METHOD[row["method"]])]
        values: Iterable[float] = [*(row[metric] for metric in metrics), *mine[metrics].mean()]
        rows.append(
            [Cell(row["method"], TRACK_NAMES[row["track"]].lower(), style="text"), *map(_score, values)]
        )
    chance = [None] * len(metrics) + ours[ours["kind"] == "chance"][metrics].mean().tolist()
    rows.append([Cell("chance", style="text chance"), *map(_score, chance)])
    header = [f"{METRIC_NAMES[metric]}, {whose}" for whose in ("paper", "here") for metric in metrics]
    return Table("Tables 4 and 5 as printed, and this dataset's means", ["Method", *header], rows)


def _by_class(title: str, rows: pd.DataFrame, metric: str, with_sizes: bool = True) -> Table:
    classes = rows.drop_duplicates("class")
    values = rows.set_index(["method", "class"])[metric].to_dict()
    cells = [
        [Cell(method, style="text"), *(_score(values.get((method, name))) for name in classes["class"])]
        for method in rows["method"].unique()
    ]
    sizes = [Cell("Class size", style="text"), *(Cell(str(size)) for size in classes["size"])]
    return Table(title, ["Method", *classes["class"]], [sizes] * with_sizes + cells)


def _score(value: Any) -> Cell:
    return Cell("–") if pd.isna(value) else Cell(f"{value:.3f}", shade=value)


def _change(before: float, after: float) -> Cell:
    return Cell("–") if pd.isna(before) else Cell(f"{after - before:+z.3f}", f"{before:.3f} → {after:.3f}")


def _with_interval(row: dict[Any, Any], metric: str) -> Cell:
    if row["kind"] == "chance" or pd.isna(row[metric]):
        return _score(row[metric])
    p = row[f"{metric}_p"]
    note = f"{row[f'{metric}_low']:.2f}–{row[f'{metric}_high']:.2f}, p {p:.3f}"
    return Cell(f"{row[metric]:.3f}", note, row[metric], "" if p < SIGNIFICANCE else "at-chance")
