"""The steps from a catalog to a dataset."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from surfdom.cli.steps.finishing import Due, finish
from surfdom.cli.steps.structures import TIME_LIMIT_S, File, Number, Text
from surfdom.system.programs import limit_threads

app = typer.Typer()
Count = Annotated[int, Option()]
Groups = Annotated[list[str] | None, Option(help="NAME;MEMBER;MEMBER... May be repeated.")]


@app.command()
def download_catalog(
    url: Text, out: File, attempts: Count, timeout_s: Number, backoff_s: Number, due: Due = None
) -> None:
    """Download one of a catalog's tables."""
    from surfdom.catalog.sources import download_table
    from surfdom.system.download import Downloader

    download_table(Downloader(attempts, timeout_s, backoff_s), url, out)
    finish("catalog", due, [out])


@app.command()
def select_chains(
    source: Text,
    catalog: Annotated[list[Path], Option(help="The source's files, in its order.")],
    nmr_resolution: Number,
    plan: File,
    selection: File,
    family: Groups = None,
    composite: Groups = None,
    queries: Annotated[Path | None, Option(help="A table. Without one, each class's best are taken.")] = None,
    queries_per_family: int = 1,
    training_family: list[str] | None = None,
    training_size: Annotated[int | None, Option(help="Select the training set, this many a family.")] = None,
    due: Due = None,
) -> None:
    """Choose the collection and the queries, or the training set."""
    limit_threads(1)
    from surfdom.catalog.planning import plan_benchmark, plan_training
    from surfdom.formats.tables import write_tsv

    families, composites = ([text.split(";") for text in group or []] for group in (family, composite))
    settings = {
        "catalog": {"source": source, "files": catalog, "nmr_resolution": nmr_resolution},
        "families": [{"name": name, "pfam": members} for name, *members in families],
        "composites": [{"name": name, "of": members} for name, *members in composites],
        "queries": {"table": queries, "per_family": queries_per_family},
        "training": {"families": training_family or [], "per_family": training_size},
    }
    planned, chosen = (plan_benchmark if training_size is None else plan_training)(settings)
    write_tsv(selection, chosen)
    planned.save(plan)
    print(f"Selected {len(planned.items)} structures")
    finish("catalog", due, [plan, selection, *catalog, *filter(None, [queries])])


@app.command()
def fetch_structures(
    plan: File,
    out: File,
    max_excluded_share: Number,
    attempts: Count,
    timeout_s: Number,
    backoff_s: Number,
    source: list[str] | None = None,
    due: Due = None,
) -> None:
    """Get each structure's file onto the disk, and note its checksum and size."""
    limit_threads(1)
    from surfdom.catalog.plan import Plan
    from surfdom.dataset.gather import gather
    from surfdom.structure.fetch import Fetcher
    from surfdom.system.download import Downloader
    from surfdom.system.files import write_json

    fetcher = Fetcher(source or [], Downloader(attempts, timeout_s, backoff_s))
    write_json(out, gather(Plan.load(plan), fetcher, max_excluded_share))
    finish("fetch", due, [plan, out])


@app.command()
def assemble_dataset(
    plan: File,
    worklist: File,
    name: Annotated[str, Option("--set", help="datasets or training.")],
    out: File,
    track: Annotated[list[str], Option()],
    ply_format: Text,
    seed: Count,
    max_excluded_share: Number,
    time_limit_s: float = TIME_LIMIT_S,
    due: Due = None,
) -> None:
    """Number the prepared structures, and write their meshes, tables and manifest."""
    limit_threads(1)
    from surfdom.catalog.plan import Plan
    from surfdom.dataset.assemble import assemble
    from surfdom.dataset.worklist import Worklist
    from surfdom.preparation.tasks import Worker

    work, layout = Worklist.load(worklist), {"tracks": track, "ply_format": ply_format, "seed": seed}
    worker = Worker(work.tasks.__getitem__, time_limit_s)
    files = assemble(Plan.load(plan), work.items[name], worker, out, layout, max_excluded_share)
    finish("assemble", due, files)
