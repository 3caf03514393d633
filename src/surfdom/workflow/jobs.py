"""The command behind each rule. Each imports only what it needs, since a build starts hundreds."""

import json
from pathlib import Path
from typing import Any

import typer

from surfdom.errors import DownloadError, StructureError
from surfdom.system.costs import Stopwatch, peak_memory_mb, stop_workers
from surfdom.system.failure import one_line_errors
from surfdom.system.files import read_json, write_json, write_text
from surfdom.system.programs import limit_threads

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
stopwatch = Stopwatch()


@app.callback()
def common(context: typer.Context, limits: str = "{}", threads: int = 1) -> None:
    limit_threads(threads)
    context.obj = {**json.loads(limits), "threads": threads}


@app.command()
def download_catalog(context: typer.Context, url: str, destination: Path) -> None:
    from surfdom.system.download import Downloader

    if not Downloader(**context.obj["download"]).fetch(url, destination):
        raise DownloadError(f"{url}: the server has no such file")
    stopwatch.lap("catalog")


@app.command()
def select(settings: str, plan_file: Path, selection_file: Path, training: bool = False) -> None:
    from surfdom.catalog.planning import plan_benchmark, plan_training
    from surfdom.formats.tables import write_tsv

    plan, selection = (plan_training if training else plan_benchmark)(json.loads(settings))
    write_tsv(selection_file, selection)
    plan.save(plan_file)
    print(f"Selected {len(plan.items)} structures")
    stopwatch.lap("catalog")


@app.command()
def fetch(context: typer.Context, plan_file: Path, fetched: Path, settings: str) -> None:
    from surfdom.catalog.plan import Plan
    from surfdom.dataset.gather import gather
    from surfdom.structure.fetch import Fetcher
    from surfdom.system.download import Downloader

    structures = json.loads(settings)
    fetcher = Fetcher(structures["sources"], Downloader(**context.obj["download"]))
    write_json(fetched, gather(Plan.load(plan_file), fetcher, structures["max_excluded_share"]))
    stopwatch.lap("fetch")


@app.command()
def prepare(context: typer.Context, status: Path, settings: str) -> None:
    from surfdom.dataset.prepare import prepare_chain, save_failure
    from surfdom.dataset.recipe import Recipe
    from surfdom.datatypes.residues import ResidueRange
    from surfdom.workflow.records import fetched_structure

    record, recipe = fetched_structure(status.parent.name), Recipe.from_config(json.loads(settings))
    residues = ResidueRange.parse(record["residues"]) if record["residues"] else None
    try:
        prepared = prepare_chain(
            Path(record["file"]), record["chain"], residues, recipe, context.obj["time_limit_s"], stopwatch
        )
    except StructureError as error:
        print(f"Excluded at the stage {error.stage}: {error.reason}")
        save_failure(status.parent, error.stage, error.reason)
    else:
        prepared.save(status.parent, recipe.ascii_ply)
        print(f"{record['file']}: {json.dumps(prepared.record)}")
    stopwatch.lap("write")


@app.command()
def assemble(plan_file: Path, fetched: Path, manifest: Path, settings: str) -> None:
    from surfdom.catalog.plan import Plan
    from surfdom.dataset import assemble
    from surfdom.workflow.paths import PREPARED

    given, prepared = json.loads(settings), Path(PREPARED).parents[1]
    plan = Plan.load(plan_file)
    assemble.assemble(plan, read_json(fetched), prepared, manifest.parent, given["settings"], given["share"])
    stopwatch.lap("assemble")


@app.command()
def learn(context: typer.Context, manifest: Path, folder: Path, settings: str) -> None:
    from surfdom.api import ranking
    from surfdom.config.methods import Entrant
    from surfdom.dataset.layout import load_dataset
    from surfdom.workflow.paths import DESCRIPTIONS

    given = json.loads(settings)
    entrant = Entrant(**given["entrant"])
    ranking.learn(
        entrant,
        load_dataset(manifest.parent),
        folder,
        given["seed"],
        Path(DESCRIPTIONS),
        context.obj["threads"],
    )
    stop_workers()
    stopwatch.lap(f"{entrant.name} ({entrant.track}), training")


@app.command()
def compare(context: typer.Context, manifest: Path, matrix_file: Path, settings: str) -> None:
    from surfdom.api.ranking import dissimilarities
    from surfdom.config.methods import Entrant
    from surfdom.dataset.layout import load_dataset
    from surfdom.evaluation.matrices import write_matrix
    from surfdom.workflow.paths import DESCRIPTIONS

    given, dataset = json.loads(settings), load_dataset(manifest.parent)
    entrant, model = Entrant(**given["entrant"]), Path(given["model"]) if given["model"] else None
    matrix = dissimilarities(
        entrant, dataset, model, given["seed"], Path(DESCRIPTIONS), context.obj["threads"]
    )
    write_matrix(matrix_file, matrix, *dataset.ids)
    stop_workers()
    stopwatch.lap(f"{entrant.name} ({entrant.track})")


@app.command()
def score(manifest: Path, settings: str) -> None:
    from surfdom.api.scoring import reversal_hints
    from surfdom.dataset.layout import load_dataset
    from surfdom.evaluation import scores
    from surfdom.evaluation.truth import Truth
    from surfdom.workflow.paths import NOTES, SCORES

    given, dataset = json.loads(settings), load_dataset(manifest.parent)
    truth, submissions = Truth.of(dataset), _submissions(dataset, given["matrices"])
    scores.score(truth, submissions, given["seed"]).save(Path(SCORES))
    notes = [f"Skipped {name}: {reason}" for name, reason in given["skipped"].items()]
    write_text(Path(NOTES), "".join(f"{note}\n" for note in notes + reversal_hints(truth, submissions)))
    stopwatch.lap("score")


@app.command()
def report(context: typer.Context, manifest: Path, page: Path, settings: str) -> None:
    from surfdom.dataset.layout import load_dataset
    from surfdom.evaluation.scores import Scores
    from surfdom.report.page import write_report
    from surfdom.workflow.costs import collect_costs
    from surfdom.workflow.paths import NOTES, SCORES

    given, dataset = json.loads(settings), load_dataset(manifest.parent)
    write_report(
        page,
        dataset,
        Scores.load(Path(SCORES)),
        _submissions(dataset, given["matrices"]),
        Path(SCORES),
        threads=context.obj["threads"],
        costs=collect_costs([Path(entry["file"]) for entry in given["matrices"]]),
        notes=Path(NOTES).read_text(encoding="utf-8").splitlines(),
    )
    stop_workers()
    stopwatch.lap("report")


def _submissions(dataset: Any, listed: list[dict[str, str]]) -> list[Any]:
    from surfdom.evaluation.matrices import read_matrix
    from surfdom.evaluation.scores import Submission

    return [
        Submission(
            entry["method"], entry["track"], entry["kind"], read_matrix(Path(entry["file"]), *dataset.ids)
        )
        for entry in listed
    ]


if __name__ == "__main__":
    with one_line_errors():
        app(standalone_mode=False)
    print("cost:", json.dumps({"cpu_s": stopwatch.cpu_s, "memory_mb": peak_memory_mb()}))
