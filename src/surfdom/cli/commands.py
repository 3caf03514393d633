"""The commands that people type. Each imports what it needs, so that all of them start quickly."""

import os
import sys
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from surfdom import __version__
from surfdom.errors import InputError
from surfdom.system.files import STRUCTURE_ENDING
from surfdom.system.install import RESOURCES
from surfdom.system.programs import limit_threads

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
export = typer.Typer(no_args_is_help=True, help="Write a dataset in another form.", rich_markup_mode=None)
app.add_typer(export, name="export")
_CORES = len(os.sched_getaffinity(0))
_PASS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}


class Track(StrEnum):
    shape = "shape"
    electro = "electro"


class Rows(StrEnum):
    queries = "queries"
    collection = "collection"


class Metric(StrEnum):
    cosine = "cosine"
    euclidean = "euclidean"


class Split(StrEnum):
    train = "train"
    validation = "validation"
    test = "test"


class Scheduler(StrEnum):
    pbs = "pbs"
    sge = "sge"
    lsf = "lsf"


DatasetFolder = Annotated[Path, Argument(help="A built dataset, such as results/datasets.")]
ConfigFiles = Annotated[
    list[Path] | None, Option(help="Preparation settings, as for a build. May be repeated.")
]


Assembly = Annotated[str | None, Option(help="Build this biological assembly, such as 1.")]
Level = Annotated[float | None, Option(help="The contour level of a density map.", show_default="found")]
MinPlddt = Annotated[float | None, Option(help="Trim a predicted model to this confidence: 70 or 0.7.")]
KeepMetals = Annotated[
    bool | None, Option("--keep-metals/--strip-metals", help="Keep bound ions.", show_default=False)
]


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"surfdom {__version__}")
        raise typer.Exit


@app.callback()
def overview(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Labelled protein surfaces from Pfam families, and retrieval methods scored on them."""


@app.command(context_settings=_PASS_ON, options_metavar="[--directory DIR] [OPTIONS OF build]")
def demo(context: typer.Context) -> None:
    """Run the whole workflow offline on the built-in example, in ./demo unless --directory is given."""
    from surfdom.cli.snakemake import run_workflow

    raise typer.Exit(run_workflow(context.args, RESOURCES / "demo/config.yaml", Path("demo")))


@app.command(context_settings=_PASS_ON, options_metavar="[TARGET] [SNAKEMAKE OPTIONS]")
def build(context: typer.Context) -> None:
    """Run the workflow: by default, the paper's benchmark.

    The targets are catalog, fetch, datasets, learning, index, scores and all. Useful options are
    --configfile FILE, --directory DIR, --cores N, --profile slurm, --dry-run, and --full-log for all that
    Snakemake says.
    """
    from surfdom.cli.snakemake import run_workflow

    raise typer.Exit(run_workflow(context.args))


@app.command()
def prepare(
    file: Annotated[Path, Argument(help="A PDB or mmCIF file, gzipped or not.")],
    out: Annotated[Path, Option(help="The folder to write to.")],
    chain: Annotated[
        str | None, Option(help="The author's chain id, several as A,B, or all. Optional with one chain.")
    ] = None,
    residues: Annotated[str | None, Option(help="Ranges of author numbers, such as 5-60,90-140.")] = None,
    shape_only: Annotated[bool, Option("--shape-only", help="Leave out the potential.")] = False,
    engine: Annotated[str | None, Option(help="edt or edtsurf.")] = None,
    ph: Annotated[float | None, Option(help="The pH for protonation.")] = None,
    assembly: Assembly = None,
    min_plddt: MinPlddt = None,
    keep_metals: KeepMetals = None,
    configfile: ConfigFiles = None,
) -> None:
    """Turn a chain, or several, into shape.ply, electro.ply, protonated.pqr and status.json."""
    limit_threads(1)
    from surfdom.api.preparing import prepare_into
    from surfdom.config.layers import cleaning_settings, preparation_settings

    overrides = {
        "surface": {"engine": engine} if engine else {},
        "protonation": {} if ph is None else {"ph": ph},
        **cleaning_settings(min_plddt, keep_metals),
    }
    settings = preparation_settings(configfile or [], overrides)
    record = prepare_into(out, file, chain, residues, shape_only, settings, assembly).record
    print(
        f"{out}: {record['residues']} residues, {record['vertices']} vertices, "
        f"net charge {record['net_charge']:+d}"
    )
    for name in (
        "rebuilt_atoms",
        "converted_residues",
        "dropped_residues",
        "gaps",
        "metals_removed",
        "inferred_disulfides",
        "removed_atoms",
        "removed_charge",
        "misplaced_atoms",
        "trimmed_residues",
        "d_residues",
        "kept_groups",
        "metals_kept",
        "cyclic_chains",
    ):
        if value := record[name]:
            print(f"  {name.replace('_', ' ')}: {', '.join(value) if isinstance(value, list) else value}")


@app.command()
def search(
    query: Annotated[
        str,
        Argument(
            help="A mesh, a map, a structure as FILE, FILE:A,B or FILE:A:5-60,90-140, a folder or a dataset."
        ),
    ],
    targets: Annotated[list[str], Argument(help="The same, or indexes.")],
    out: Annotated[Path, Option(help="The table of hits, best first.")],
    method: Annotated[
        str, Option(help="fit, fit-profile, 3dzd, appfd, pwksm, volume, or a network with --model.")
    ] = "fit",
    track: Annotated[Track, Option(help="electro also compares the potential.")] = Track.shape,
    model: Annotated[Path | None, Option(help="A trained model's folder, for a network.")] = None,
    top: Annotated[int, Option(min=0, help="How many hits to print and superpose.")] = 10,
    superposed: Annotated[Path | None, Option(help="A folder for the query laid on each top hit.")] = None,
    threads: Annotated[int, Option(min=1, show_default="all cores")] = _CORES,
    cache: Annotated[
        Path | None, Option(show_default="~/.cache/surfdom", help="For surfaces and descriptions.")
    ] = None,
    exhaustive: Annotated[
        bool, Option("--exhaustive", help="Match every target of an index in full.")
    ] = False,
    html: Annotated[Path | None, Option(help="A page of the hits, with the top ones in 3D.")] = None,
    iterations: Annotated[
        int | None,
        Option(
            help="Searches in all. Each after the first uses a profile of the confident hits.",
            show_default="1",
        ),
    ] = None,
    site: Annotated[
        str | None, Option(help="Match only the surface of these residues, such as 41-45,57.")
    ] = None,
    near: Annotated[
        str | None, Option(help="Match only the surface near this ligand or partner chain, such as ATP or B.")
    ] = None,
    radius: Annotated[
        float | None,
        Option(
            help="How far a site reaches from its atoms, in Å.", show_default="4 for --site, 7 for --near"
        ),
    ] = None,
    level: Level = None,
    assembly: Assembly = None,
    min_plddt: MinPlddt = None,
    keep_metals: KeepMetals = None,
    configfile: ConfigFiles = None,
) -> None:
    """Rank surfaces by their likeness to a query. The default method finds it inside larger ones."""
    limit_threads(1)
    from surfdom.api import searching
    from surfdom.cli.searching import hit_lines, progress_bars
    from surfdom.config.layers import cleaning_settings, user_settings
    from surfdom.dataset.guarding import check_outputs
    from surfdom.formats.maps import is_map
    from surfdom.formats.meshes import mesh_kind
    from surfdom.formats.tables import write_tsv
    from surfdom.structure.read import is_structure_file

    if (
        out.is_dir()
        or mesh_kind(out)
        or is_map(out)
        or STRUCTURE_ENDING.search(out.name)
        or (out.is_file() and is_structure_file(out))
    ):
        raise InputError(f"{out}: --out should name a table, such as hits.tsv")
    if html and html.resolve() == out.resolve():
        raise InputError(f"{out}: --out and --html name one file")
    check_outputs([out], [*(configfile or []), *(model.glob("*") if model else [])])
    with progress_bars() as progress:
        hits = searching.search(
            query,
            targets,
            method,
            track.value,
            model=model,
            superposed=superposed,
            top=top,
            threads=threads,
            cache=cache,
            settings=user_settings(configfile or [], cleaning_settings(min_plddt, keep_metals)),
            assembly=assembly,
            level=level,
            exhaustive=exhaustive,
            html=html,
            iterations=iterations,
            site=site,
            near=near,
            radius=radius,
            progress=progress,
        )
    write_tsv(out, hits.table, "%.7g")
    for problem in hits.skipped:
        print(f"skipped {problem}", file=sys.stderr)
    for repair in hits.mended:
        print(repair if ": contoured at" in repair else f"mended {repair}", file=sys.stderr)
    for warning in hits.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    print(*hit_lines(hits.table, top), sep="\n")
    is_all = len(hits.table) == hits.targets * hits.table["query"].nunique()
    print(
        f"{'All' if is_all else 'The best of'} {hits.targets} targets: {out}",
        *[f"Page: {html}"] * bool(html),
        sep="\n",
    )


@app.command()
def index(
    targets: Annotated[
        list[str], Argument(help="Structures, meshes, maps, folders, tar archives or datasets.")
    ],
    out: Annotated[Path, Option(help="The index's folder. One that exists gets what it lacks.")],
    track: Annotated[
        Track | None, Option(help="electro also keeps the potential.", show_default="shape")
    ] = None,
    threads: Annotated[int, Option(min=1, show_default="all cores")] = _CORES,
    level: Level = None,
    assembly: Assembly = None,
    min_plddt: MinPlddt = None,
    keep_metals: KeepMetals = None,
    configfile: ConfigFiles = None,
) -> None:
    """Describe targets once, for many quick searches."""
    limit_threads(1)
    from surfdom.cli.searching import progress_bars
    from surfdom.config.layers import cleaning_settings, user_settings
    from surfdom.index.building import build_index
    from surfdom.index.store import SKIPPED

    settings = user_settings(configfile or [], cleaning_settings(min_plddt, keep_metals))
    with progress_bars() as progress:
        built = build_index(targets, out, track and track.value, settings, assembly, level, threads, progress)
    skipped = built.skipped
    for problem in skipped[:10]:
        print(f"skipped {problem}", file=sys.stderr)
    print(
        f"Index: {out} ({len(built.targets)} targets"
        + f"; {len(skipped)} skipped, in {SKIPPED}" * bool(skipped)
        + ")"
    )


@app.command()
def score(
    matrix: Annotated[Path, Argument(help="Text, NumPy .npy or .npz, or headerless float32.")],
    dataset: Annotated[Path, Option(help="A built dataset, such as results/datasets.")],
    out: Annotated[Path, Option(help="The folder for the tables, the figures and report.html.")],
    name: Annotated[str | None, Option(help="The method's name.", show_default="the file's")] = None,
    track: Track = Track.shape,
    similarity: Annotated[bool, Option("--similarity", help="Higher values are more alike.")] = False,
    rows: Annotated[Rows | None, Option(help="What the rows are, for a square matrix without ids.")] = None,
    key: Annotated[Path | None, Option(help="The key of the blind archive that the matrix is on.")] = None,
    embeddings: Annotated[
        Metric | None, Option(help="The file is an .npz of vectors, to compare so.")
    ] = None,
    baselines: Annotated[
        Path | None, Option(help="A build's results, whose methods join the tables.")
    ] = None,
    split: Annotated[Split | None, Option(help="Rank only the items of this split.")] = None,
    export: Annotated[
        Path | None, Option(help="The export with that split.", show_default="the build's")
    ] = None,
    seed: Annotated[int, Option(min=0, help="For intervals and p-values.")] = 0,
    report: Annotated[bool, Option(help="The report takes longer than the tables.")] = True,
) -> None:
    """Score anyone's matrix against a dataset's labels."""
    limit_threads(1)
    from surfdom.api import leaderboard
    from surfdom.api.scoring import read_submission, reversal_hints
    from surfdom.dataset import results
    from surfdom.dataset.guarding import check_outputs
    from surfdom.dataset.layout import load_dataset
    from surfdom.evaluation import scores
    from surfdom.evaluation.truth import Truth
    from surfdom.report.text import score_lines

    labelled = load_dataset(dataset)
    page = [results.REPORT, results.SIMILARITIES, *results.FIGURES] if report else []
    names = [*(f"{table}.tsv" for table in results.SCORE_TABLES), *page]
    check_outputs([out / file for file in names], [matrix, key])
    submissions = [read_submission(matrix, labelled, name, track.value, similarity, rows, key, embeddings)]
    submissions += leaderboard.baselines(baselines, labelled, submissions[0]) if baselines else []
    if split is not None:
        labelled, submissions = leaderboard.on_split(labelled, submissions, split.value, export)
    truth = Truth.of(labelled)
    result, hints = scores.score(truth, submissions, seed), reversal_hints(truth, submissions)
    result.save(out)
    print(*score_lines(result.summary), f"\nScores: {out}", sep="\n", flush=True)
    for hint in hints:
        print(f"warning: {hint}", file=sys.stderr)
    if report:
        from surfdom.formats.tables import write_tsv
        from surfdom.references.tables import query_similarities
        from surfdom.report.page import write_report
        from surfdom.workflow.costs import with_own_cost

        similarities = out / results.SIMILARITIES if labelled.structure_paths("queries")[0].exists() else None
        if similarities:
            write_tsv(similarities, query_similarities(labelled))
        costs = partial(with_own_cost, "scoring and the report")
        write_report(out / results.REPORT, labelled, result, submissions, similarities, costs, _CORES, hints)
        print(f"Report: {out / 'report.html'}")


@app.command()
def verify(dataset: DatasetFolder) -> None:
    """Check every file of a dataset against its manifest."""
    from surfdom.dataset import manifest

    count, problems = manifest.verify(dataset)
    print(
        *problems or [f"All {count} files match the manifest."],
        sep="\n",
        file=sys.stderr if problems else None,
    )
    raise typer.Exit(bool(problems))


@app.command()
def doctor() -> None:
    """List each program and library, its version, and how to install a missing one."""
    from surfdom.cli.doctor import examine

    lines, is_complete = examine()
    print(*lines, sep="\n")
    raise typer.Exit(not is_complete)


@app.command(context_settings=_PASS_ON)
def step(context: typer.Context) -> None:
    """Run one rule of the workflow by hand."""
    from surfdom.cli.steps import run_step

    run_step(context.args)


@app.command()
def job_status(scheduler: Scheduler, job: str) -> None:
    """Print running, success or failed for a cluster job. The generic profile calls this."""
    from surfdom.workflow import schedulers

    print(schedulers.job_status(scheduler.value, job))


@export.command()
def cla(dataset: DatasetFolder, out: Annotated[Path, Option(help="The folder to write to.")]) -> None:
    """Write the labels as Princeton classification files, queries.cla and collection.cla."""
    from surfdom.dataset.layout import load_dataset
    from surfdom.evaluation.princeton import write_cla

    print(*write_cla(load_dataset(dataset), out), sep="\n")


@export.command()
def learning(
    dataset: DatasetFolder,
    out: Annotated[Path, Option(help="The folder to write to.")],
    vertices: Annotated[int | None, Option(help="For each mesh.", show_default="3000")] = None,
    split_by: Annotated[str | None, Option(help="sequence, or family to hold out whole classes.")] = None,
    max_identity: Annotated[float | None, Option(help="Between two splits.", show_default="0.3")] = None,
    seed: Annotated[int | None, Option(help="For the splits.", show_default="the dataset's")] = None,
    threads: Annotated[int, Option(min=1, show_default="all cores")] = _CORES,
    configfile: Annotated[
        list[Path] | None, Option(help="For `learning` and `splits`. May be repeated.")
    ] = None,
) -> None:
    """Write small meshes with features, labels and splits, to train on."""
    limit_threads(1)
    from surfdom.cli.searching import progress_bars
    from surfdom.config.layers import merged, preparation_settings, user_settings
    from surfdom.dataset.layout import load_dataset
    from surfdom.learning.export import export_learning
    from surfdom.learning.splits import SplitSettings
    from surfdom.report.text import export_lines

    def given(**values: object) -> dict[str, object]:
        return {key: value for key, value in values.items() if value is not None}

    labelled = load_dataset(dataset)
    options = given(
        seed=seed, learning=given(vertices=vertices), splits=given(by=split_by, max_identity=max_identity)
    )
    built_with = given(seed=labelled.manifest["settings"].get("seed"))
    config = preparation_settings([], merged([built_with, user_settings(configfile or [], options)]))
    with progress_bars() as progress:
        budget, settings = int(config["learning"]["vertices"]), SplitSettings(**config["splits"])
        record = export_learning(
            labelled, out, budget, settings, int(config["seed"]), threads, None, progress
        )
    print(*export_lines(out, record), sep="\n")


@export.command()
def pymol(
    mesh: Annotated[Path, Argument(help="A mesh, such as electro.ply.")],
    out: Annotated[Path, Option(help="The PLY file to write.")],
    limit: Annotated[float, Option(min=0.001, help="The potential, in kT/e, of full red and blue.")] = 5.0,
) -> None:
    """Write a mesh as coloured text PLY, the one kind that PyMOL loads."""
    from surfdom.api.viewing import export_coloured

    export_coloured(mesh, out, limit)
    print(f"In PyMOL: load {out}")


@export.command()
def blind(
    dataset: DatasetFolder,
    out: Annotated[Path, Option(help="The .zip archive for participants.")],
    key: Annotated[Path, Option(help="The table to keep private, for `surfdom score --key`.")],
    seed: Annotated[
        int | None, Option(min=0, help="To repeat an archive.", show_default="a secret one")
    ] = None,
) -> None:
    """Write the meshes alone, moved and renumbered at random, for running a challenge."""
    from surfdom.dataset.layout import load_dataset
    from surfdom.evaluation.blind import write_blind_archive

    write_blind_archive(load_dataset(dataset), out, key, seed)
    print(f"Archive: {out}\nKey, to keep private: {key}")
