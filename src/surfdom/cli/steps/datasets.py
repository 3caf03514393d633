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
        "queries": {"table": queries, "per_family": queries_per_family},
        "training": {"families": training_family, "per_family": training_size},
    }
    planned, chosen = (plan_benchmark if training_size is None else plan_training)(settings)
    write_tsv(selection, chosen)
    planned.save(plan)
    print(f"Selected {len(planned.items)} structures")
    finish("catalog", due, [plan, selection, *catalog, *filter(None, [queries])])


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
    time_limit_s: float = TIME_LIMIT_S,
    due: Path | None = None,
) -> None:
    """Number the prepared structures, and write their meshes, tables and manifest."""
    from surfdom.catalog.plan import Plan
    from surfdom.dataset.assemble import assemble
    from surfdom.dataset.worklist import Worklist
    from surfdom.preparation.tasks import Worker

    work, layout = Worklist.load(worklist), {"tracks": track, "ply_format": ply_format, "seed": seed}
    worker = Worker(work.tasks.__getitem__, time_limit_s)
    files = assemble(Plan.load(plan), work.items[name], worker, out, layout, max_excluded_share)
    finish("assemble", due, files)


STEPS: list[Callable[..., None]] = [download_catalog, select_chains, fetch_structures, assemble_dataset]
