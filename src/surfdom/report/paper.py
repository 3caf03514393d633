"""The published figures next to ours, for our classes that have the accessions of one of theirs."""

from typing import Any

import pandas as pd

from surfdom.dataset.layout import Dataset
from surfdom.evaluation import published
from surfdom.evaluation.scores import Scores
from surfdom.report import tables
from surfdom.report.cells import Cell, Table, plain, score
from surfdom.report.names import METRIC_NAMES, setting

_METRICS = list(published.PUBLISHED_METRICS.values())


def beside_the_paper(dataset: Dataset, scores: Scores) -> dict[str, Any] | None:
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
    ours = tables.classes_and_composites(scores)
    ours = ours[(ours["protocol"] == "paper") & ours["class"].isin(theirs)]
    ours = ours.assign(**{"class": ours["class"].map(theirs)}).drop_duplicates(["track", "method", "class"])
    both = pd.concat([paper.assign(method=paper["method"] + " (paper)"), ours])

    paper_sizes = dict(zip(paper["class"], paper["size"], strict=True))
    sizes = [
        (
            name,
            paper_sizes[name],
            sum(not set(dataset.composites.get(own, [own])).isdisjoint(x) for x in dataset.labels),
        )
        for own, name in theirs.items()
    ]
    summary = tables.in_rank_order(scores.summary[scores.summary["protocol"] == "paper"])
    tracks = summary["track"].unique()
    return {
        "sizes": plain("Class sizes", pd.DataFrame(sizes, columns=["Class", "Paper", "This dataset"])),
        "summary": {track: _summary(summary[summary["track"] == track], track) for track in tracks},
        "per_class": {
            METRIC_NAMES[metric]: {
                track: tables.by_class(
                    f"{METRIC_NAMES[metric]}: {setting('paper', track)}",
                    both[both["track"] == track],
                    metric,
                    False,
                )
                for track in tracks
            }
            for metric in _METRICS
        },
        "errata": plain("Errata", published.errata().rename(columns=str.capitalize)),
    }


def _summary(ours: pd.DataFrame, track: str) -> Table:
    """Every method of either side. One of ours shares a row with the paper's method that it rebuilds."""
    printed = published.printed_summary()
    printed = printed[printed["track"] == track].to_dict("records")
    theirs = {published.OUR_METHOD[row["method"]]: row for row in printed}
    pairs = [
        (row, theirs.pop(row["method"], {}) if row["kind"] == "method" else {})
        for row in ours.to_dict("records")
    ]
    rows = [
        [
            tables.method_cell(own) if own else Cell("not run", style="text unsure"),
            *(score(own.get(metric)) for metric in _METRICS),
            Cell(paper.get("method", "–"), style="text"),
            *(score(paper.get(metric)) for metric in _METRICS),
        ]
        for own, paper in (*pairs, *((dict[Any, Any](), row) for row in theirs.values()))
    ]
    header = [
        f"{name}, {whose}"
        for whose in ("here", "paper")
        for name in ("Method", *map(METRIC_NAMES.get, _METRICS))
    ]
    return Table(
        f"This dataset's means, and Tables 4 and 5 as printed: {setting('paper', track)}", header, rows
    )
