"""The steps from a catalog to a dataset."""

from collections.abc import Callable
from pathlib import Path

from surfdom.cli.steps.finishing import finish
from surfdom.cli.steps.structures import TIME_LIMIT_S


def download_catalog(
    *, url: str, out: Path, attempts: int, timeout_s: float, backoff_s: float, due: Path | None = None
) -> None:
    """Download one of a catalog's tables."""
    from surfdom.catalog.sources import download_table
    from surfdom.system.download import Downloader

    download_table(Downloader(attempts, timeout_s, backoff_s), url, out)
    finish("catalog", due, [out])


def select_chains(
    *,
    source: str,
    catalog: list[Path],
    nmr_resolution: float,
    plan: Path,
    selection: Path,
    family: list[str],
    composite: list[str],
    queries: Path | None = None,
    queries_per_family: int = 1,
    unit: str = "chain",
    training_table: Path | None = None,
    training_family: list[str],
    training_size: int | None = None,
    due: Path | None = None,
) -> None:
    """Choose the collection and the queries, or the training set.

    --catalog is repeated for each of the source's files. --family and --composite take NAME;MEMBER;MEMBER.
    Without --queries, each class's best are taken. --training-size asks for the training set.
    """
    from surfdom.catalog.planning import plan_benchmark, plan_training
    from surfdom.formats.tables import write_tsv

    families, composites = ([text.split(";") for text in group] for group in (family, composite))
    settings = {
        "catalog": {"source": source, "files": catalog, "nmr_resolution": nmr_resolution},
        "families": [{"name": name, "pfam": members} for name, *members in families],
        "composites": [{"name": name, "of": members} for name, *members in composites],
        "collection": {"unit": unit},
        "queries": {"table": queries, "per_family": queries_per_family},
        "training": {"families": training_family, "per_family": training_size, "table": training_table},
    }
    planned, chosen = (plan_benchmark if training_size is None else plan_training)(settings)
    write_tsv(selection, chosen)
    planned.save(plan)
    print(f"Selected {len(planned.items)} structures")
    finish("catalog", due, [plan, selection, *catalog, *filter(None, [queries, training_table])])


def fetch_structures(
    *,
    plan: Path,
    out: Path,
    max_excluded_share: float,
    attempts: int,
    timeout_s: float,
    backoff_s: float,
    source: list[str],
    due: Path | None = None,
) -> None:
    """Get each structure's file onto the disk, and note its checksum and size."""
    from surfdom.catalog.plan import Plan
    from surfdom.dataset.gather import gather
    from surfdom.structure.fetch import Fetcher
    from surfdom.system.download import Downloader
    from surfdom.system.files import write_json

    fetcher = Fetcher(source, Downloader(attempts, timeout_s, backoff_s))
    write_json(out, gather(Plan.load(plan), fetcher, max_excluded_share))
    finish("fetch", due, [plan, out])


def assemble_dataset(
    *,
    plan: Path,
    worklist: Path,
    name: str,
    out: Path,
    track: list[str],
    ply_format: str,
    seed: int,
    max_excluded_share: float,
    max_identity: float | None = None,
    training_lock: Path | None = None,
    time_limit_s: float = TIME_LIMIT_S,
    due: Path | None = None,
) -> None:
    """Number the prepared structures, and write their meshes, tables and manifest."""
    from surfdom.catalog.plan import Plan
    from surfdom.dataset.assemble import Limits, assemble
    from surfdom.dataset.worklist import Worklist
    from surfdom.preparation.tasks import Worker

    work, layout = Worklist.load(worklist), {"tracks": track, "ply_format": ply_format, "seed": seed}
    worker = Worker(work.tasks.__getitem__, time_limit_s)
    limits = Limits(max_excluded_share, max_identity, work.items["datasets"] if name == "training" else [])
    files = assemble(Plan.load(plan), work.items[name], worker, out, layout, limits, training_lock)
    finish("assemble", due, files)


def export_learning(
    *,
    dataset: Path,
    out: Path,
    vertices: int,
    by: str,
    max_identity: float,
    validation: float,
    test: float,
    seed: int,
    cache: Path,
    threads: int = 1,
    due: Path | None = None,
) -> None:
    """Write small meshes with features, labels and splits."""
    from surfdom.dataset.layout import load_dataset
    from surfdom.learning import export
    from surfdom.learning.loading import RECORD
    from surfdom.learning.splits import SplitSettings

    settings = SplitSettings(by, max_identity, validation, test)
    record = export.export_learning(load_dataset(dataset), out, vertices, settings, seed, threads, cache)
    finish("export", due, [out / name for name in (RECORD, *record["files"])])


STEPS: list[Callable[..., None]] = [
    download_catalog,
    select_chains,
    fetch_structures,
    assemble_dataset,
    export_learning,
]
