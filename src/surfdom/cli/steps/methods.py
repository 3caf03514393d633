"""The steps that make a matrix."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from surfdom.cli.steps.finishing import finish
from surfdom.system.programs import limit_threads

if TYPE_CHECKING:
    from surfdom.methods.runner import Runner


def describe_surfaces(
    *,
    dataset: Path,
    method: str,
    track: str,
    seed: int,
    cache: Path,
    out: Path,
    option: list[str],
    threads: int = 1,
    due: Path | None = None,
) -> None:
    """Describe each mesh into the cache, and list the descriptions.

    --option takes KEY=NUMBER, as under method_options.
    """
    runner = _runner(method, track, seed, option, cache, threads)
    from surfdom.api import ranking
    from surfdom.dataset.layout import load_dataset

    ranking.describe(runner, load_dataset(dataset), out)
    finish(f"{method} ({track}), describing", due, [out])


def learn_model(
    *,
    descriptions: Path,
    method: str,
    track: str,
    seed: int,
    cache: Path,
    out: Path,
    labels: Path | None = None,
    option: list[str],
    threads: int = 1,
    due: Path | None = None,
) -> None:
    """Learn a method's model.

    --labels names the training set, for a method that needs labels.
    """
    runner = _runner(method, track, seed, option, cache, threads)
    from surfdom.api import ranking
    from surfdom.dataset.layout import load_dataset

    files = ranking.learn(runner, descriptions, out, load_dataset(labels) if labels else None)
    finish(f"{method} ({track}), training", due, files)


def compare_surfaces(
    *,
    descriptions: Path,
    method: str,
    track: str,
    seed: int,
    cache: Path,
    out: Path,
    poses: Path,
    model: Path | None = None,
    option: list[str],
    threads: int = 1,
    due: Path | None = None,
) -> None:
    """Compare every query with every item, by a built-in method.

    --poses gets each query's pose on its best hits, if the method finds any.
    """
    runner = _runner(method, track, seed, option, cache, threads)
    from surfdom.api import ranking
    from surfdom.evaluation.matrices import write_matrix
    from surfdom.formats.tables import write_tsv

    matrix, best = ranking.compare(runner, descriptions, model)
    write_matrix(out, matrix.to_numpy(), matrix.index, matrix.columns)
    write_tsv(poses, best, "%.9g")
    finish(f"{method} ({track})", due, [out, poses])


def compare_backbones(*, dataset: Path, out: Path, threads: int = 1, due: Path | None = None) -> None:
    """Compare every query with every item by TM-align."""
    from surfdom.dataset.layout import load_dataset
    from surfdom.evaluation.matrices import write_matrix
    from surfdom.references.tables import tmalign_matrix

    labelled = load_dataset(dataset)
    write_matrix(out, tmalign_matrix(labelled, threads), *labelled.ids)
    finish("tmalign", due, [out])


def run_custom_method(
    *,
    dataset: Path,
    name: str,
    track: str,
    seed: int,
    cache: Path,
    out: Path,
    command: str | None = None,
    function: str | None = None,
    search_path: list[Path],
    similarity: bool = False,
    threads: int = 1,
    due: Path | None = None,
) -> None:
    """Run a user's command or function on copies of the meshes."""
    limit_threads(threads)
    from surfdom.api.hosting import Guest, host
    from surfdom.dataset.layout import load_dataset
    from surfdom.evaluation.matrices import write_matrix

    labelled, guest = load_dataset(dataset), Guest(name, command, function, search_path)
    matrix = host(guest, labelled, track, seed, cache, threads)
    write_matrix(out, -matrix if similarity else matrix, *labelled.ids)
    finish(f"{name} ({track})", due, [out])


def import_matrix(
    *,
    file: Path,
    dataset: Path,
    numberings: Path,
    out: Path,
    rows: str | None = None,
    similarity: bool = False,
    due: Path | None = None,
) -> None:
    """Take in a matrix that was made elsewhere.

    --numberings is the folder that remembers what each matrix was first scored against.
    """
    from surfdom.dataset.layout import load_dataset
    from surfdom.evaluation.matrices import read_matrix, write_matrix
    from surfdom.evaluation.numbering import check_numbering

    labelled = load_dataset(dataset)
    values = read_matrix(file, *labelled.ids, rows)
    check_numbering(file, values, labelled, numberings)
    write_matrix(out, -values if similarity else values, *labelled.ids)
    finish("imported matrices", due, [out, file])


def _runner(method: str, track: str, seed: int, given: list[str], cache: Path, threads: int) -> "Runner":
    limit_threads(threads)
    from surfdom.methods.runner import runner_for

    options = {key: int(value) for key, _, value in (text.partition("=") for text in given)}
    return runner_for(method, track, seed, options, cache, threads)


STEPS: list[Callable[..., None]] = [
    describe_surfaces,
    learn_model,
    compare_surfaces,
    compare_backbones,
    run_custom_method,
    import_matrix,
]
