"""The report: one HTML file that needs nothing else, with its figures saved beside it."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from surfdom.dataset.layout import Dataset
from surfdom.evaluation.scores import Scores, Submission
from surfdom.evaluation.truth import PROTOCOLS
from surfdom.formats.tables import read_tsv
from surfdom.report import figures, names, panels, tables
from surfdom.report.cells import Table, plain
from surfdom.report.paper import beside_the_paper
from surfdom.report.rendering import POTENTIAL_RANGE, render
from surfdom.report.scenes import scenes
from surfdom.report.verdict import verdict
from surfdom.system.files import write_text

MAX_EXCLUSIONS_SHOWN = 20_000
_SIMILARITIES = {"tm_score": "TM-score", "rmsd": "Cα RMSD (Å)", "gdt_ts": "GDT_TS", "lddt": "Cα lDDT"}
_COST_NAMES = {"stage": "Stage", "jobs": "Jobs", "cpu_s": "CPU (s)", "memory_mb": "Largest job (MB)"}


def write_report(
    page: Path,
    dataset: Dataset,
    scores: Scores,
    submissions: Sequence[Submission],
    similarities: Path | None,
    costs: Callable[[], pd.DataFrame],
    threads: int = 1,
    notes: Sequence[str] = (),
    training: Dataset | None = None,
) -> None:
    """Sections that need meshes or atoms are left out for a copy of a dataset that lacks them.

    `costs` is called last, so that it can count the report's own.
    """
    summary, folder = tables.in_rank_order(scores.summary), page.parent / "figures"
    shown, best = dataset.sample_of_queries, _best_submission(summary, submissions)
    has_meshes = dataset.mesh_paths("collection", dataset.tracks[-1])[0].exists()
    styles = figures.method_styles(summary)
    with matplotlib.rc_context(panels.STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
        content = {
            "protocols": [_protocol(name, dataset, scores, summary, styles, folder) for name in PROTOCOLS],
            "upset": panels.saved(figures.upset(dataset.labels, dataset.classes), folder / "upset"),
            "similarities": _similarities(dataset, similarities, folder),
        }
    html = render(
        "report.html",
        **content,
        names=names,
        dataset=dataset,
        notes=notes,
        tracks=list(summary["track"].unique()),
        curves={name: style["gid"] for name, style in styles.items()},
        queries_shown=len(shown),
        scenes=scenes(dataset, shown, best, threads) if has_meshes else [],
        scene_source=best,
        potential_range=POTENTIAL_RANGE,
        paper=beside_the_paper(dataset, scores),
        sets={"The benchmark": _making_of(dataset)}
        | ({"The training set": _making_of(training)} if training else {}),
        tools=plain("Tools", pd.DataFrame(dataset.manifest["tools"].items(), columns=["Tool", "Version"])),
        costs=_with_total(costs()),
    )
    write_text(page, html)


def _protocol(
    name: str, dataset: Dataset, scores: Scores, summary: pd.DataFrame, styles: figures.Styles, folder: Path
) -> dict[str, Any]:
    summary, pairs, composites = _of(summary, name), _of(scores.differences, name), list(dataset.composites)
    if not summary["queries"].any():
        return {"name": name, "tracks": []}
    tracks, charts = [], list[Figure]()
    for track in summary["track"].unique():
        rows, where = _of(summary, name, track), names.setting(name, track)
        curves = figures.precision_recall(
            _of(scores.precision_recall, name, track), styles, where, composites
        )
        methods = list(rows.loc[rows["kind"] != "chance", "method"]) or ["chance"]
        is_drawn = len(dataset.classes) <= figures.MAX_PANELS
        matrices = figures.confusion(_of(scores.confusion, name, track), methods, where, composites)
        by_class = _of(tables.classes_and_composites(scores), name, track)
        charts += figures.scores(rows, styles, where)
        tracks.append(
            {
                "name": track,
                "verdict": verdict(rows, _of(pairs, name, track)),
                "leaderboard": tables.leaderboard(rows, _of(scores.ranking, name, track), where),
                "curves": panels.saved(curves, folder / f"precision_recall_{track}_{name}"),
                "confusions": is_drawn and panels.saved(matrices, folder / f"confusion_{track}_{name}"),
                "per_class": {
                    title: tables.by_class(f"{title}: {where}", by_class, metric)
                    for metric, title in names.METRIC_NAMES.items()
                },
            }
        )
    drawn = iter(panels.saved(charts, folder / f"scores_{name}"))
    return {
        "name": name,
        "unscorable": len(dataset.queries) - summary["queries"].iloc[0],
        "tracks": [
            track | {"charts": {metric: next(drawn) for metric in names.METRIC_NAMES}} for track in tracks
        ],
        "differences": tables.differences(pairs, summary, name),
        "effect": tables.potential_effect(pairs, summary, name),
    }


def _of(table: pd.DataFrame, protocol: str, track: str | None = None) -> pd.DataFrame:
    return table[(table["protocol"] == protocol) & ((table["track"] == track) | (track is None))]


def _making_of(dataset: Dataset) -> dict[str, Any]:
    failed = dataset.excluded["stage"] != "selection"
    excluded = dataset.excluded.rename(columns={"pdb_id": "entry"}).rename(columns=str.capitalize)
    steps = pd.DataFrame(dataset.manifest["selection"].items(), columns=["Step", "Left"])
    return {
        "selection": plain("From the catalog to surfaces", steps),
        "failed": plain("Structures that failed", excluded[failed]),
        "passed_over": plain("Chains that were passed over", excluded[~failed].head(MAX_EXCLUSIONS_SHOWN)),
        "passed_over_count": int((~failed).sum()),
    }


def _with_total(costs: pd.DataFrame) -> Table:
    total = {
        "stage": "Total",
        **{name: costs[name].sum() for name in ("jobs", "cpu_s")},
        "memory_mb": costs["memory_mb"].max(),
    }
    return plain("Cost of each stage", pd.concat([costs, pd.DataFrame([total])]).rename(columns=_COST_NAMES))


def _similarities(dataset: Dataset, file: Path | None, folder: Path) -> list[panels.Panel]:
    if file is None:
        return []
    pairs, drawn = read_tsv(file, ["query", "other", *_SIMILARITIES]), []
    labels = {
        query["id"]: f"{query['class']} {query['pdb_id']}" for query in dataset.queries.to_dict("records")
    }
    for column, title in _SIMILARITIES.items():
        table = pairs.pivot_table(column, "query", "other", sort=False, dropna=False).rename(
            index=labels, columns=labels
        )
        drawn += panels.saved(
            figures.query_similarity(table, title, column == "rmsd"), folder / f"query_{column}"
        )
    return drawn


def _best_submission(summary: pd.DataFrame, submissions: Sequence[Submission]) -> Submission | None:
    """The best by first tier, of those that can show a superposition if there are any."""
    order = list(zip(summary["track"], summary["method"], strict=True))
    return min(
        submissions,
        key=lambda s: (s.poses is None or s.poses.empty, order.index((s.track, s.method))),
        default=None,
    )
