"""The report's figures. Each function returns one Matplotlib figure."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from surfdom.report.names import METRIC_NAMES, TRACK_NAMES

STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "text.parse_math": False,  # names are the user's
    "svg.hashsalt": "surfdom",
}
WIDTH = 9.5  # inches
MAX_PANELS = 48
MAX_COMBINATIONS = 40
_MAX_ANNOTATED = 20
_INK, _FAINT = "#27303a", "#dde1e6"
_FIXED_COLOURS = {
    "fit": "#D55E00",
    "3dzd": "#56B4E9",
    "3dzd-net": "#0072B2",
    "proteinnet": "#CC79A7",
    "appfd": "#009E73",
    "pwksm": "#E6B400",
    "dgcnn": "#7B52AB",
    "volume": "#9C8468",
    "tmalign": _INK,
    "chance": "#8a929b",
}


def method_styles(summary: pd.DataFrame) -> dict[str, dict[str, Any]]:
    spare = matplotlib.color_sequences["tab20b"][::3]
    dashes = {"chance": ":", "reference": "--"}
    return {
        name: {"color": _FIXED_COLOURS.get(name, spare[at % len(spare)]), "linestyle": dashes.get(kind, "-")}
        for at, (name, kind) in enumerate(zip(summary["method"], summary["kind"], strict=True))
    }


def leaderboard(summary: pd.DataFrame, styles: Mapping[str, dict[str, Any]]) -> Figure:
    """Each score with its interval, a row of panels for each track. The dotted line is chance."""
    tracks = list(summary.groupby("track", sort=False))
    heights = [len(rows) + 0.5 for _, rows in tracks]
    figure = Figure((WIDTH, 0.22 * sum(heights) + 0.7), layout="constrained")
    grid = figure.subplots(
        len(tracks), len(METRIC_NAMES), sharex=True, sharey="row", squeeze=False, height_ratios=heights
    )
    for panels, (track, rows) in zip(grid, tracks, strict=True):
        chance, rows = rows[rows["kind"] == "chance"], rows[rows["kind"] != "chance"]
        for axes, metric in zip(panels, METRIC_NAMES, strict=True):
            axes.axvline(chance[metric].iloc[0], linewidth=1, **styles["chance"])
            for y, row in enumerate(rows.to_dict("records")):
                colour = styles[row["method"]]["color"]
                axes.plot([row[f"{metric}_low"], row[f"{metric}_high"]], [y, y], color=colour, linewidth=1.5)
                face = "white" if row["kind"] == "reference" else colour
                axes.plot(row[metric], y, "o", color=colour, markerfacecolor=face, markersize=5)
            axes.set(xlim=(-0.05, 1.05), ylim=(len(rows) - 0.3, -0.7), xticks=[0, 0.5, 1])
            axes.grid(axis="y", color=_FAINT, linewidth=0.4)
            axes.tick_params(axis="y", length=0)
        panels[0].set_yticks(range(len(rows)), rows["method"])
        panels[0].set_ylabel(TRACK_NAMES[str(track)].replace(" and ", " and\n"))
    for axes, name in zip(grid[0], METRIC_NAMES.values(), strict=True):
        axes.set_title(name)
    return figure


def precision_recall(points: pd.DataFrame, styles: Mapping[str, dict[str, Any]]) -> Figure:
    classes = list(points.groupby("class", sort=False))[:MAX_PANELS]
    figure, panels = _panels(len(classes), 4 if len(classes) > 6 else 3, 0.8, 0.5)
    for axes, (name, rows) in zip(panels, classes, strict=True):
        lines = {
            method: axes.plot(curve["recall"], curve["precision"], linewidth=1.4, **styles[str(method)])[0]
            for method, curve in rows.groupby("method", sort=False)
        }
        axes.set(title=name, xlim=(0, 1), ylim=(0, 1.03), xlabel="Recall", ylabel="Precision")
        axes.grid(color=_FAINT, linewidth=0.4)
    figure.legend(
        lines.values(), map(str, lines), loc="outside lower center", ncols=min(len(lines), 10), frameon=False
    )
    return figure


def confusion(shares: pd.DataFrame, composites: Sequence[str]) -> Figure:
    """A matrix for each method: a row for each class of query, a column for each class retrieved."""
    methods = list(shares.groupby("method", sort=False))
    count = shares["retrieved"].nunique()
    columns = 4 if count <= 7 else 3 if count <= 14 else 2
    figure, panels = _panels(len(methods), columns, 0.8 * shares["class"].nunique() / count + 0.15, 0.8)
    for at, (axes, (method, rows)) in enumerate(zip(panels, methods, strict=True)):
        table = rows.pivot_table("share", "class", "retrieved", sort=False)
        image = _heat_map(
            axes, table, "Purples", 1, lambda value: f"{value:.2f}".lstrip("0") if value >= 0.095 else "", 12
        )
        plain = sum(name not in composites for name in table.index)
        if plain < len(table):
            axes.axhline(plain - 0.5, color=_INK, linewidth=1)
        axes.set_title(str(method))
        axes.tick_params(labelleft=at % columns == 0, labelbottom=at + columns >= len(methods))
    figure.colorbar(image, ax=panels, shrink=0.5, aspect=30, label="Share of the first tier")
    return figure


def query_similarity(table: pd.DataFrame, title: str, is_distance: bool) -> Figure:
    side = min(2.6 + 0.27 * len(table), WIDTH)
    figure = Figure((side + 0.5, side), layout="constrained")
    axes = figure.subplots()
    top, text = (max(table.max(axis=None), 1), "{:.1f}") if is_distance else (1, "{:.2f}")
    image = _heat_map(axes, table, "Oranges" if is_distance else "Blues", top, text.format, _MAX_ANNOTATED)
    figure.colorbar(image, shrink=0.6, label=title)
    return figure


def upset(labels: Sequence[tuple[str, ...]], classes: Sequence[str]) -> Figure:
    """How many items carry each combination of classes, and how many carry each class."""
    combinations = sorted(
        Counter(labels).most_common(MAX_COMBINATIONS), key=lambda pair: (len(pair[0]), -pair[1])
    )
    sizes = Counter(name for names in labels for name in names)
    names = sorted(classes, key=lambda name: -sizes[name])[:MAX_PANELS]
    height = 0.22 * len(names) + 0.3
    figure = Figure((min(3.5 + 0.33 * len(combinations), 1.4 * WIDTH), 2.2 + height), layout="constrained")
    grid = figure.add_gridspec(
        2, 2, width_ratios=[1.4, 0.33 * len(combinations) + 0.5], height_ratios=[2, height]
    )
    dots = figure.add_subplot(grid[1, 1])
    above, beside = figure.add_subplot(grid[0, 1], sharex=dots), figure.add_subplot(grid[1, 0], sharey=dots)
    for x, (members, _) in enumerate(combinations):
        dots.plot([x] * len(names), range(len(names)), "o", color=_FAINT, markersize=7)
        rows = [y for y, name in enumerate(names) if name in members]
        dots.plot([x] * len(rows), rows, "o-", color=_INK, markersize=7)
    above.bar_label(
        above.bar(range(len(combinations)), [count for _, count in combinations], 0.65, color=_INK), padding=2
    )
    beside.set(xlabel="Class size", xlim=(1.3 * max(sizes.values()), 0), ylim=(len(names) - 0.5, -0.5))
    beside.bar_label(
        beside.barh(range(len(names)), [sizes[name] for name in names], 0.6, color="#0072B2"), padding=2
    )
    above.set(ylabel="Surfaces", xticks=[])
    above.margins(y=0.12)
    above.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    beside.tick_params(left=False, labelleft=False)
    dots.set_yticks(range(len(names)), names)
    dots.tick_params(length=0)
    dots.spines[:].set_visible(False)
    beside.spines["left"].set_visible(False)
    return figure


def _panels(count: int, most_columns: int, aspect: float, extra_height: float) -> tuple[Figure, list[Any]]:
    columns = min(count, most_columns)
    rows, side = math.ceil(count / columns), WIDTH / most_columns
    figure = Figure((side * max(columns, 2), side * aspect * rows + extra_height), layout="constrained")
    figure.set_layout_engine("constrained", h_pad=0.08, w_pad=0.06)
    return figure, [figure.add_subplot(rows, columns, at + 1) for at in range(count)]


def _heat_map(
    axes: Any, table: pd.DataFrame, colours: str, top: float, text: Any, most_annotated: int
) -> Any:
    image = axes.pcolormesh(
        np.arange(table.shape[1]),
        np.arange(len(table)),
        table,
        cmap=colours,
        vmin=0,
        vmax=top,
        shading="nearest",
    )
    axes.set_xticks(
        range(table.shape[1]), table.columns, rotation=45, ha="right", rotation_mode="anchor", fontsize=7
    )
    axes.set_yticks(range(len(table)), table.index, fontsize=7)
    axes.set(aspect="equal", ylim=(len(table) - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.spines[:].set(visible=True, color=_FAINT)
    for (y, x), value in np.ndenumerate(table) if table.shape[1] <= most_annotated else ():
        colour = "white" if value > 0.6 * top else _INK
        axes.text(x, y, text(value), ha="center", va="center", fontsize=6, color=colour, in_layout=False)
    return image
