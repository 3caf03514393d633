"""The report's figures. Each function yields Matplotlib figures, one for each panel."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from surfdom.report.names import METRIC_NAMES
from surfdom.report.panels import FAINT, INK, WIDTH, framed, room_for, short

MAX_PANELS = 48
MAX_COMBINATIONS = 40
_ROW, _CELL = 0.19, 0.25  # inches
_MARKERS = "osD^vPX<>ph*"
_FIXED_COLOURS = {
    "fit": "#D55E00",
    "fit-profile": "#C0265A",
    "3dzd": "#56B4E9",
    "3dzd-net": "#1F7FD0",
    "proteinnet": "#CC79A7",
    "appfd": "#009E73",
    "pwksm": "#D9A800",
    "dgcnn": "#8C63C4",
    "volume": "#9C8468",
    "tmalign": INK,
    "chance": "#8a929b",
}
_SPARE_COLOURS = ("#00A3A3", "#7A9A01", "#E0567A", "#6B7FD7", "#B8742B", "#3D8B5F")
Styles = Mapping[str, dict[str, Any]]


def method_styles(summary: pd.DataFrame) -> Styles:
    """The same in every figure. `gid` lets the page pick out a method's curves."""
    kinds, dashes = (
        dict(zip(summary["method"], summary["kind"], strict=True)),
        {"chance": ":", "reference": "--"},
    )
    others = [name for name in kinds if name not in _FIXED_COLOURS]
    return {
        name: {
            "color": _FIXED_COLOURS.get(name) or _SPARE_COLOURS[others.index(name) % len(_SPARE_COLOURS)],
            "linestyle": dashes.get(kind, "-"),
            "marker": _MARKERS[at % len(_MARKERS)],
            "gid": f"curve-{at}",
        }
        for at, (name, kind) in enumerate(kinds.items())
    }


def scores(rows: pd.DataFrame, styles: Styles, where: str) -> Iterator[Figure]:
    """Each score with its interval. The dotted line is chance."""
    chance, rows = rows[rows["kind"] == "chance"], rows[rows["kind"] != "chance"]
    for metric, name in METRIC_NAMES.items():
        axes = framed(
            name, where, room_for(["chance", *rows["method"]]) + 0.15, 0.42, _ROW * (len(rows) + 0.6)
        )
        axes.axvline(chance[metric].iloc[0], linewidth=1, color=_FIXED_COLOURS["chance"], linestyle=":")
        colours, places = [styles[method]["color"] for method in rows["method"]], np.arange(len(rows))
        axes.hlines(places, 0, 1, FAINT, linewidth=0.4)
        axes.hlines(places, rows[f"{metric}_low"], rows[f"{metric}_high"], colours, linewidth=1.6)
        for place, colour, value in zip(places, colours, rows[metric], strict=True):
            axes.plot(value, place, "o", color=colour, markersize=5)
        axes.set(
            xlim=(-0.03, 1.03),
            ylim=(len(rows) - 0.3, -0.7),
            xticks=[0, 0.5, 1],
            xlabel="Score and 95% interval",
        )
        axes.set_yticks(places, map(short, rows["method"]))
        axes.tick_params(axis="y", length=0)
        yield axes.figure


def precision_recall(
    points: pd.DataFrame, styles: Styles, where: str, composites: Sequence[str]
) -> Iterator[Figure]:
    """The mean over classes, then each class. Markers take turns, so that curves that coincide all show."""
    mean = points[~points["class"].isin(composites)].groupby(["method", "recall"], sort=False, as_index=False)
    classes = [(short(name), rows) for name, rows in points.groupby("class", sort=False)][: MAX_PANELS - 1]
    methods = [name for name in styles if name in set(points["method"])]
    columns = max(1, min(3, int(WIDTH / (room_for(methods) + 0.45))))
    for name, rows in [("Mean over classes", mean[["precision"]].mean()), *classes]:
        axes = framed(name, where, 0.5, 0.52 + 0.16 * -(-len(methods) // columns), 1.9)
        curves = dict(list(rows.groupby("method")))
        for at, method in enumerate(methods):
            recall, own = np.linspace(0.05, 1, 19 * 6 + 1), curves[method]
            turn = (round(at * 36 / len(methods)) + 2, 36)
            precision = np.interp(recall, own["recall"], own["precision"])
            width, layer = 2.4 - 1.5 * at / max(len(methods) - 1, 1), 2 + at / len(methods)
            style = styles[method] | {"markevery": turn, "markersize": 4.5, "markeredgewidth": 0}
            axes.plot(
                recall, precision, linewidth=width, zorder=layer, label=method, **style | {"marker": ""}
            )
            axes.plot(recall, precision, zorder=4, **style | {"linestyle": ""})
        axes.set(
            xlim=(0, 1.02),
            ylim=(-0.03, 1.05),
            xticks=[0, 0.5, 1],
            yticks=[0, 0.5, 1],
            xlabel="Recall",
            ylabel="Precision",
        )
        keys = [Line2D([], [], linewidth=1.2, markersize=4.5, **styles[method]) for method in methods]
        spacing = {
            "columnspacing": 0.9,
            "handlelength": 1.8,
            "handletextpad": 0.4,
            "labelspacing": 0.3,
            "borderpad": 0,
        }
        axes.figure.legend(
            keys, map(short, methods), loc="lower center", ncols=columns, frameon=False, **spacing
        )
        yield axes.figure


def confusion(
    shares: pd.DataFrame, methods: Sequence[str], where: str, composites: Sequence[str]
) -> Iterator[Figure]:
    """A matrix for each method: a row for each class of query, a column for each class retrieved."""
    for method in methods:
        table = shares[shares["method"] == method].pivot_table("share", "class", "retrieved", sort=False)
        axes = _heat_map(f"Confusion of {short(method)}", where, table, "Purples", 1, _share)
        axes.set(xlabel="Class in the first tier", ylabel="Class of the query")
        if (plain := sum(name not in composites for name in table.index)) < len(table):
            axes.axhline(plain - 0.5, color="#555555", linewidth=1)
        yield axes.figure


def query_similarity(table: pd.DataFrame, title: str, is_distance: bool) -> Iterator[Figure]:
    top, text = (max(table.max(axis=None), 1), "{:.1f}".format) if is_distance else (1, _share)
    axes = _heat_map(
        title, "between the queries' atoms", table, "Oranges" if is_distance else "Blues", top, text
    )
    axes.set(xlabel="Other query", ylabel="Query")
    yield axes.figure


def upset(labels: Sequence[tuple[str, ...]], classes: Sequence[str]) -> Iterator[Figure]:
    """How many items carry each combination of classes. Each class's size follows its name."""
    common = sorted(Counter(labels).most_common(MAX_COMBINATIONS), key=lambda pair: (len(pair[0]), -pair[1]))
    sizes = Counter(name for names in labels for name in names)
    names = sorted(classes, key=lambda name: -sizes[name])[:MAX_PANELS]
    counts, bars = np.array([count for _, count in common]), 7  # rows that the tallest bar takes
    step = max(0.22, 0.075 * len(str(counts.max())))
    axes = framed(
        "Surfaces by their classes",
        "on every track",
        room_for(names) + 0.7,
        0.1,
        _ROW * (len(names) + bars + 2),
        step * len(common),
    )
    rows, columns = np.indices((len(names), len(common))).reshape(2, -1)
    axes.plot(columns, rows, "o", color=FAINT, markersize=7)
    for x, (members, count) in enumerate(common):
        carried = [y for y, name in enumerate(names) if name in members]
        axes.plot([x] * len(carried), carried, "o-", color=INK, markersize=7)
        axes.text(x, -1.2 - bars * count / counts.max(), count, ha="center")
    axes.bar(range(len(common)), -bars * counts / counts.max(), 0.65, -1, color="#1F7FD0")
    axes.set(xticks=[], xlim=(-0.6, len(common) - 0.4), ylim=(len(names) - 0.5, -bars - 2))
    axes.set_yticks(range(len(names)), [f"{short(name)} ({sizes[name]})" for name in names])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    yield axes.figure


def _share(value: float) -> str:
    return "1" if value >= 0.995 else f"{value:.2f}"[1:] if value >= 0.005 else "<.01" * bool(value > 1e-9)


def _heat_map(
    title: str, where: str, table: pd.DataFrame, colours: str, top: float, text: Callable[[float], str]
) -> Any:
    left, cell = room_for(list(table.index)) + 0.3, _CELL
    cell = min(max(cell, (WIDTH - left - 0.14) / table.shape[1]), 0.45)
    axes = framed(
        title, where, left, room_for(list(table.columns)) + 0.3, cell * len(table), cell * table.shape[1]
    )
    values = table.to_numpy(float)
    image = matplotlib.colormaps[colours](values / top, bytes=True)
    axes.imshow(image, interpolation="none", aspect="auto")
    axes.set_xticks(range(table.shape[1]), map(short, table.columns), rotation=90)
    axes.set_yticks(range(len(table)), map(short, table.index))
    axes.tick_params(length=0)
    axes.spines[:].set(visible=True, color=FAINT)
    for (y, x), value in np.ndenumerate(values):
        if not np.isnan(value) and (label := text(value)):
            axes.text(
                x,
                y,
                label,
                ha="center",
                va="center",
                size=7,
                color="white" if value > 0.6 * top else "#111111",
            )
    return axes
