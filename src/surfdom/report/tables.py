"""The report's tables of scores."""

from typing import Any

import pandas as pd

from surfdom.evaluation.intervals import LEVEL
from surfdom.evaluation.scores import Scores
from surfdom.report.cells import Cell, Table, score
from surfdom.report.names import METRIC_NAMES, TRACK_NAMES, USES, setting

_KIND_NOTES = {"control": "control", "reference": USES["atoms"], "custom": "yours", "matrix": "yours"}
_FIRST_TIER_FIRST = sorted(METRIC_NAMES, key=lambda metric: metric != "first_tier")
_HEADER = ["Method", *map(METRIC_NAMES.__getitem__, _FIRST_TIER_FIRST)]


def in_rank_order(summary: pd.DataFrame) -> pd.DataFrame:
    """Best first, then chance, then the references."""
    apart = summary["kind"].map({"chance": 1, "reference": 2}).fillna(0)
    order = summary.assign(apart=apart, is_electro=summary["track"] != "shape")
    return order.sort_values(
        ["is_electro", "apart", "first_tier"], ascending=[True, True, False], kind="stable"
    )


def method_cell(row: dict[Any, Any]) -> Cell:
    return Cell(
        row["method"], USES.get(row["uses"]) or _KIND_NOTES.get(row["kind"], ""), style=f"text {row['kind']}"
    )


def leaderboard(rows: pd.DataFrame, ranking: pd.DataFrame, where: str) -> Table:
    z_sums = ranking[ranking["metric"] == "first_tier"].set_index("method")["z_sum_floor_minus_2"]
    cells = [
        [
            method_cell(row),
            Cell(row["first_tier_like_best"], style=row["first_tier_like_best"]),
            *(_with_interval(row, metric) for metric in _FIRST_TIER_FIRST),
            score(row["embedded_recall"]),
            Cell(f"{z_sums[row['method']]:+.1f}" if row["method"] in z_sums else ""),
        ]
        for row in rows.to_dict("records")
    ]
    return Table(
        f"Scores: {where}", ["Method", "Like the best", *_HEADER[1:], "Embedded recall", "Σ z"], cells
    )


def differences(pairs: pd.DataFrame, summary: pd.DataFrame, protocol: str) -> dict[tuple[str, str], Table]:
    """For each method and track, every other method less that one."""
    cells, everyone = _difference_cells(pairs), summary[summary["kind"] != "chance"].to_dict("records")
    tables = {}
    for base in everyone:
        rows = [
            [Cell(row["method"], TRACK_NAMES[row["track"]].lower(), style="text"), *cells(row, base)]
            for row in everyone
            if row is not base
        ]
        title = f"Each method less {base['method']}: {setting(protocol, base['track'])}"
        tables[base["track"], base["method"]] = Table(title, _HEADER, rows)
    return tables if len(everyone) > 1 else {}


def potential_effect(pairs: pd.DataFrame, summary: pd.DataFrame, protocol: str) -> Table | None:
    both, cells = (
        summary[summary.duplicated("method") & (summary["kind"] != "chance")],
        _difference_cells(pairs),
    )
    rows = [
        [Cell(row["method"], style="text"), *cells(row, row | {"track": "shape"})]
        for row in both.to_dict("records")
    ]
    return Table(f"With the potential, less without: {setting(protocol)}", _HEADER, rows) if rows else None


def classes_and_composites(scores: Scores) -> pd.DataFrame:
    return pd.concat([scores.per_class, *([scores.composites] if len(scores.composites) else [])])


def by_class(title: str, rows: pd.DataFrame, metric: str, with_sizes: bool = True) -> Table:
    """A row for each class, so that many classes make it long and not wide."""
    classes, methods = rows.drop_duplicates("class"), rows["method"].unique()
    values = rows.set_index(["method", "class"])[metric].to_dict()
    cells = [
        [
            Cell(name, style="text"),
            *[Cell(str(size))] * with_sizes,
            *(score(values.get((m, name))) for m in methods),
        ]
        for name, size in zip(classes["class"], classes["size"], strict=True)
    ]
    return Table(title, ["Class", *["Size"] * with_sizes, *methods], cells)


def _difference_cells(pairs: pd.DataFrame) -> Any:
    found = {(r.track, r.method, r.other_track, r.other, r.metric): r for r in pairs.itertuples()}

    def cell(pair: Any) -> Cell:
        style = "" if pair.p < LEVEL else "unsure"
        return Cell(
            f"{pair.difference:+z.3f}", style=style, interval=(pair.low, pair.high), hint=f"p = {pair.p:.2g}"
        )

    return lambda row, base: [
        cell(found[row["track"], row["method"], base["track"], base["method"], metric])
        for metric in _FIRST_TIER_FIRST
    ]


def _with_interval(row: dict[Any, Any], metric: str) -> Cell:
    if row["kind"] == "chance" or pd.isna(row[metric]):
        return score(row[metric])
    p, interval = row[f"{metric}_p"], (row[f"{metric}_low"], row[f"{metric}_high"])
    style = "unsure" if p >= LEVEL else "best" if row[f"{metric}_like_best"] == "yes" else ""
    return Cell(f"{row[metric]:.3f}", "", row[metric], style, interval, f"p = {p:.3f} against chance")
