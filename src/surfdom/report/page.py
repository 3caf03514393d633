"""The report: one HTML file that needs nothing else, with its figures saved beside it."""

import base64
import io
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from surfdom.dataset.layout import Dataset
from surfdom.evaluation.scores import Scores, Submission
from surfdom.evaluation.truth import PROTOCOLS
from surfdom.formats.tables import read_tsv
from surfdom.report import figures, tables
from surfdom.report.names import TRACK_NAMES
from surfdom.report.rendering import POTENTIAL_RANGE, render
from surfdom.report.scenes import scenes
from surfdom.system.files import write_bytes, write_text

MAX_EXCLUSIONS_SHOWN = 20_000
_SIMILARITIES = {"tm_score": "TM-score", "rmsd": "Cα RMSD (Å)", "gdt_ts": "GDT_TS", "lddt": "Cα lDDT"}
_COST_NAMES = {"stage": "Stage", "jobs": "Jobs", "cpu_s": "CPU (s)", "memory_mb": "Largest job (MB)"}


def write_report(
    page: Path,
    dataset: Dataset,
    scores: Scores,
    submissions: Sequence[Submission],
    similarities: Path | None,
    threads: int = 1,
    costs: pd.DataFrame | None = None,
    notes: Sequence[str] = (),
) -> None:
    """Sections that need meshes or atoms are left out for a copy of a dataset that lacks them."""
    summary, folder = tables.in_rank_order(scores.summary), page.parent / "figures"
    shown = dataset.sample_of_queries
    failed = dataset.excluded["stage"] != "selection"
    excluded = dataset.excluded.rename(columns={"pdb_id": "entry"}).rename(columns=str.capitalize)
    best = _best_submission(summary, submissions)
    has_meshes = dataset.mesh_paths("collection", dataset.tracks[-1])[0].exists()
    with matplotlib.rc_context(figures.STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
        content = {
            "protocols": [_protocol(name, dataset, scores, summary, folder) for name in PROTOCOLS],
            "upset": _saved(figures.upset(dataset.labels, dataset.classes), folder, "upset"),
            "similarities": _similarities(dataset, similarities, folder),
        }
    selection = pd.DataFrame(dataset.manifest["selection"].items(), columns=["Step", "Left"])
    tools = pd.DataFrame(dataset.manifest["tools"].items(), columns=["Tool", "Version"])
    html = render(
        "report.html",
        **content,
        dataset=dataset,
        notes=notes,
        queries_shown=len(shown),
        scenes=scenes(dataset, shown, best, threads) if has_meshes else [],
        scene_method=best and best.method,
        potential_range=POTENTIAL_RANGE,
        paper=tables.beside_the_paper(dataset, scores),
        selection=tables.plain("From the catalog to surfaces", selection),
        failed=tables.plain("Structures that failed", excluded[failed]),
        passed_over=tables.plain("", excluded[~failed].head(MAX_EXCLUSIONS_SHOWN)),
        passed_over_count=int((~failed).sum()),
        costs=None
        if costs is None
        else tables.plain("Cost of each stage", costs.rename(columns=_COST_NAMES)),
        tools=tables.plain("Tools", tools),
    )
    write_text(page, html)


def _protocol(
    name: str, dataset: Dataset, scores: Scores, summary: pd.DataFrame, folder: Path
) -> dict[str, Any]:
    summary, styles = summary[summary["protocol"] == name], figures.method_styles(summary)
    if not summary["queries"].any():
        return {"name": name}
    curves, confusions = {}, {}
    for track in summary["track"].unique():
        points, shares = (
            table[(table["protocol"] == name) & (table["track"] == track)]
            for table in (scores.precision_recall, scores.confusion)
        )
        title = TRACK_NAMES[track]
        curves[title] = _saved(
            figures.precision_recall(points, styles), folder, f"precision_recall_{track}_{name}"
        )
        if len(dataset.classes) <= figures.MAX_PANELS:
            figure = figures.confusion(shares, list(dataset.composites))
            confusions[title] = _saved(figure, folder, f"confusion_{track}_{name}")
    return {
        "name": name,
        "resampled": summary["resampled"].iloc[0],
        "unscorable": len(dataset.queries) - summary["queries"].iloc[0],
        "leaderboards": tables.leaderboards(summary, scores.ranking[scores.ranking["protocol"] == name]),
        "chart": _saved(figures.leaderboard(summary, styles), folder, f"scores_{name}"),
        "effect": tables.potential_effect(summary),
        "curves": curves,
        "confusions": confusions,
        "per_class": tables.per_class(scores, name),
    }


def _similarities(dataset: Dataset, file: Path | None, folder: Path) -> dict[str, str]:
    if file is None:
        return {}
    pairs = read_tsv(file, ["query", "other", *_SIMILARITIES])
    names = {
        query["id"]: f"{query['class']} {query['pdb_id']}" for query in dataset.queries.to_dict("records")
    }
    images = {}
    for column, title in _SIMILARITIES.items():
        table = pairs.pivot_table(column, "query", "other", sort=False, dropna=False).rename(
            index=names, columns=names
        )
        images[title] = _saved(
            figures.query_similarity(table, title, column == "rmsd"), folder, f"query_{column}"
        )
    return images


def _best_submission(summary: pd.DataFrame, submissions: Sequence[Submission]) -> Submission | None:
    """The best by first tier, of those that can show a superposition if there are any."""
    order = list(zip(summary["track"], summary["method"], strict=True))
    return min(
        submissions,
        key=lambda s: (s.poses is None or s.poses.empty, order.index((s.track, s.method))),
        default=None,
    )


def _saved(figure: Figure, folder: Path, name: str) -> str:
    """Write PNG and SVG, and return the SVG as a data address."""
    for suffix, options in (("png", {"dpi": 200}), ("svg", {"metadata": {"Date": None}})):
        stream = io.BytesIO()
        figure.savefig(stream, format=suffix, **options)
        figure.set_layout_engine("none")
        write_bytes(folder / f"{name}.{suffix}", stream.getvalue())
    return f"data:image/svg+xml;base64,{base64.b64encode(stream.getvalue()).decode()}"
