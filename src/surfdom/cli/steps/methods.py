"""The steps that make a matrix."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from surfdom.cli.steps.datasets import Count
from surfdom.cli.steps.finishing import Due, finish
from surfdom.cli.steps.structures import File, Text
from surfdom.system.programs import limit_threads

if TYPE_CHECKING:
    from surfdom.methods.runner import Runner

app = typer.Typer()
Options = Annotated[list[str] | None, Option(help="KEY=NUMBER, as under method_options. May be repeated.")]
Descriptions = Annotated[Path, Option(help="The table that describe-surfaces wrote.")]
Similarity = Annotated[bool, Option("--similarity", help="Higher values are more alike.")]


@app.command()
def describe_surfaces(
    dataset: File,
    method: Text,
    track: Text,
    seed: Count,
    cache: File,
    out: File,
    option: Options = None,
    threads: int = 1,
    due: Due = None,
) -> None:
    """Describe each mesh into the cache, and list the descriptions."""
    runner = _runner(method, track, seed, option, cache, threads)
    from surfdom.api import ranking
    from surfdom.dataset.layout import load_dataset

    ranking.describe(runner, load_dataset(dataset), out)
    finish(f"{method} ({track}), describing", due, [out])


@app.command()
def learn_model(
    descriptions: Descriptions,
    method: Text,
    track: Text,
    seed: Count,
    cache: File,
    out: Annotated[Path, Option(help="The model's folder.")],
    labels: Annotated[Path | None, Option(help="The training set, for a method that needs labels.")] = None,
    option: Options = None,
    threads: int = 1,
    due: Due = None,
) -> None:
    """Learn a method's model."""
    runner = _runner(method, track, seed, option, cache, threads)
    from surfdom.api import ranking
    from surfdom.dataset.layout import load_dataset

    files = ranking.learn(runner, descriptions, out, load_dataset(labels) if labels else None)
    finish(f"{method} ({track}), training", due, files)


@app.command()
def compare_surfaces(
    descriptions: Descriptions,
    method: Text,
    track: Text,
    seed: Count,
    cache: File,
    out: File,
    poses: Annotated[Path, Option(help="For each query's pose on its best hits, if the method finds any.")],
    model: Path | None = None,
    option: Options = None,
    threads: int = 1,
    due: Due = None,
) -> None:
    """Compare every query with every item, by a built-in method."""
    runner = _runner(method, track, seed, option, cache, threads)
    from surfdom.api import ranking
    from surfdom.evaluation.matrices import write_matrix
    from surfdom.formats.tables import write_tsv

    matrix, best = ranking.compare(runner, descriptions, model)
    write_matrix(out, matrix.to_numpy(), matrix.index, matrix.columns)
    write_tsv(poses, best, "%.9g")
    finish(f"{method} ({track})", due, [out, poses])


@app.command()
def compare_backbones(dataset: File, out: File, threads: int = 1, due: Due = None) -> None:
    """Compare every query with every item by TM-align."""
    limit_threads(1)
    from surfdom.dataset.layout import load_dataset
    from surfdom.evaluation.matrices import write_matrix
    from surfdom.references.tables import tmalign_matrix

    labelled = load_dataset(dataset)
    write_matrix(out, tmalign_matrix(labelled, threads), *labelled.ids)
    finish("tmalign", due, [out])


@app.command()
def run_custom_method(
    dataset: File,
    name: Text,
    track: Text,
    seed: Count,
    cache: File,
    out: File,
    command: str | None = None,
    function: str | None = None,
    search_path: Annotated[list[Path] | None, Option(help="A further folder of Python modules.")] = None,
    similarity: Similarity = False,
    threads: int = 1,
    due: Due = None,
) -> None:
    """Run a user's command or function on copies of the meshes."""
    limit_threads(threads)
    from surfdom.api.hosting import Guest, host
    from surfdom.dataset.layout import load_dataset
    from surfdom.evaluation.matrices import write_matrix

    labelled, guest = load_dataset(dataset), Guest(name, command, function, search_path or [])
    matrix = host(guest, labelled, track, seed, cache, threads)
    write_matrix(out, -matrix if similarity else matrix, *labelled.ids)
    finish(f"{name} ({track})", due, [out])


@app.command()
def import_matrix(
    matrix: File,
    dataset: File,
    numberings: Annotated[Path, Option(help="The folder that remembers each matrix's first numbering.")],
    out: File,
    rows: str | None = None,
    similarity: Similarity = False,
    due: Due = None,
) -> None:
    """Take in a matrix that was made elsewhere."""
    limit_threads(1)
    from surfdom.dataset.layout import load_dataset
    from surfdom.evaluation.matrices import read_matrix, write_matrix
    from surfdom.evaluation.numbering import check_numbering

    labelled = load_dataset(dataset)
    values = read_matrix(matrix, *labelled.ids, rows)
    check_numbering(matrix, values, labelled, numberings)
    write_matrix(out, -values if similarity else values, *labelled.ids)
    finish("imported matrices", due, [out, matrix])


def _runner(
    method: str, track: str, seed: int, given: list[str] | None, cache: Path, threads: int
) -> "Runner":
    limit_threads(threads)
    from surfdom.methods.runner import runner_for

    options = {key: int(value) for key, _, value in (text.partition("=") for text in given or [])}
    return runner_for(method, track, seed, options, cache, threads)
