"""The steps from matrices to the report."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from surfdom.cli.steps.finishing import finish
from surfdom.dataset import results
from surfdom.system.files import file_name, write_text

if TYPE_CHECKING:
    from surfdom.dataset.layout import Dataset
    from surfdom.evaluation.scores import Submission


def score_matrices(
    *,
    dataset: Path,
    seed: int,
    out: Path,
    matrix: list[str],
    note: list[str],
    due: Path | None = None,
) -> None:
    """Write the score tables.

    --matrix takes TRACK;KIND;NAME;FILE.
    """
    from surfdom.api.scoring import reversal_hints
    from surfdom.dataset.layout import load_dataset
    from surfdom.evaluation import scores
    from surfdom.evaluation.truth import Truth

    labelled = load_dataset(dataset)
    truth, submissions = Truth.of(labelled), _submissions(labelled, matrix, None)
    scores.score(truth, submissions, seed).save(out)
    notes = [*(note), *reversal_hints(truth, submissions)]
    write_text(out / results.NOTES, "".join(f"{line}\n" for line in notes))
    files = [out / results.NOTES, *(out / f"{name}.tsv" for name in results.SCORE_TABLES)]
    finish("score", due, [*files, *(Path(text.split(";", 3)[3]) for text in matrix)])


def compare_queries(*, dataset: Path, out: Path, due: Path | None = None) -> None:
    """Align the queries with each other, by TM-align."""
    from surfdom.dataset.layout import load_dataset
    from surfdom.formats.tables import write_tsv
    from surfdom.references.tables import query_similarities

    write_tsv(out, query_similarities(load_dataset(dataset)))
    finish("aligning the queries", due, [out])


def write_report(
    *,
    dataset: Path,
    scores: Path,
    poses: Path,
    worklist: Path,
    out: Path,
    svg_copies: Path,
    matrix: list[str],
    threads: int = 1,
    due: Path | None = None,
) -> None:
    """Write the page and its figures.

    --worklist tells whose costs count. --svg-copies is a folder for Snakemake's own report.
    """
    from surfdom.dataset.layout import load_dataset
    from surfdom.dataset.worklist import Worklist
    from surfdom.evaluation.scores import Scores
    from surfdom.report import page
    from surfdom.workflow.costs import collect_costs, with_own_cost

    labelled, figures = load_dataset(dataset), [out.parent / name for name in results.FIGURES]
    submissions = _submissions(labelled, matrix, poses)
    entrants = [f"{entry.track}/{file_name(entry.method)}" for entry in submissions]
    work = Worklist.load(worklist)
    earlier = collect_costs(work, entrants).query("stage != 'report'")
    training = load_dataset(dataset.parent / "training") if "training" in work.items else None
    notes = (scores / results.NOTES).read_text(encoding="utf-8").splitlines()
    for figure in figures:
        figure.unlink(missing_ok=True)
    similarities = scores / results.SIMILARITIES
    costs = partial(with_own_cost, "report", earlier)
    page.write_report(
        out, labelled, Scores.load(scores), submissions, similarities, costs, threads, notes, training
    )
    figures = [figure for figure in figures if figure.exists()]
    svg_copies.mkdir(parents=True, exist_ok=True)
    copies = [shutil.copyfile(path, svg_copies / path.name) for path in figures if path.suffix == ".svg"]
    finish("report", due, [out, *figures, *copies])


def _submissions(dataset: "Dataset", listed: list[str], poses: Path | None) -> list["Submission"]:
    import pandas as pd

    from surfdom.evaluation.matrices import read_matrix
    from surfdom.evaluation.scores import Submission
    from surfdom.formats.tables import read_tsv
    from surfdom.methods.registry import what_it_uses

    found = []
    for track, kind, name, file in (text.split(";", 3) for text in listed):
        table = (
            read_tsv(poses / track / f"{name}.tsv").apply(pd.to_numeric, errors="coerce")
            if poses and kind == "method"
            else None
        )
        values = read_matrix(Path(file), *dataset.ids)
        found.append(Submission(name, track, kind, values, table, what_it_uses(name, kind)))
    return found


STEPS: list[Callable[..., None]] = [score_matrices, compare_queries, write_report]
