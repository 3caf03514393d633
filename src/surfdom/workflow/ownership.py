"""Stopping a build before Snakemake or a job would replace a file that no build wrote."""

import re
from collections.abc import Iterable
from pathlib import Path

from surfdom.dataset import results
from surfdom.dataset.folders import MANIFEST, dataset_files, stored_manifest
from surfdom.errors import InTheWay
from surfdom.learning.ownership import own_files
from surfdom.workflow import paths

# How each kind of file begins, for results that were copied without their logs.
SELECTION = rb"(pfam|classes)\tuniprot\tpdb_id\tchain\tresolution"
MODEL = rb'.{8}\{"__metadata__":\{"surfdom"|epoch\ttraining\tvalidation'
MATRIX = rb"query\t\d"
SCORES = rb"track\tmethod\tprotocol\t|query\tother\ttm_score\t"
REPORT = rb".*<title>surfdom"


def check_files(files: Iterable[str | Path], beginning: bytes, log: str) -> None:
    """A file is ours if its rule has run here, or if it begins as ours do."""
    for path in map(Path, files):
        if path.exists() and not Path(log).exists() and not _begins(path, beginning):
            raise InTheWay(path)


def check_scores() -> None:
    check_files(paths.SCORE_TABLES.values(), SCORES, paths.LOGS["score"])
    if not Path(paths.SCORE_TABLES["summary"]).exists():
        check_files([paths.NOTES], SCORES, paths.LOGS["score"])


def check_report() -> None:
    check_files([paths.REPORT], REPORT, paths.LOGS["report"])
    if not Path(paths.REPORT).exists():
        check_files((f"results/{name}" for name in results.FIGURES), REPORT, paths.LOGS["report"])


def check_export() -> None:
    items = Path(paths.EXPORTED_ITEMS)
    if items.name not in own_files(items.parent) and items.exists():
        raise InTheWay(items)


def check_dataset(name: str) -> None:
    """Its manifest lists what is ours. Without one, that can only be what an unfinished assembly left."""
    folder = Path(paths.DATASET.format(set=name))
    manifest = stored_manifest(folder)
    if manifest is None and Path(paths.LOGS["assemble"].format(set=name)).exists():
        return
    listed = {MANIFEST, *manifest["files"]} if manifest else set()
    for path in dataset_files(folder):
        if path.relative_to(folder).as_posix() not in listed:
            raise InTheWay(path)


def _begins(path: Path, beginning: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return re.match(beginning, stream.read(1000), re.DOTALL) is not None


def check_index() -> None:
    from surfdom.index.building import earlier_record

    earlier_record(Path(paths.INDEX))
