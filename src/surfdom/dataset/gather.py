"""Fetching a plan's structures, and learning how large each one is."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from surfdom.cache.stamps import is_unchanged, stamp
from surfdom.catalog.plan import Item, Plan
from surfdom.dataset.exclusions import check_losses
from surfdom.errors import StructureError
from surfdom.structure.assembly import assembled
from surfdom.structure.choosing import MAX_RESIDUES
from surfdom.structure.fetch import Fetcher
from surfdom.structure.read import parse_entry, read_content
from surfdom.structure.sources import files_on_disk

_SIDE_CHAIN_REACH = 10.0


def gather(plan: Plan, fetcher: Fetcher, max_excluded_share: float) -> list[dict[str, Any]]:
    """For each item: its file, checksum and size, or else the stage and reason of the failure."""
    failures = fetcher.fetch_all(item.pdb_id for item in plan.items if not item.file)
    records = []
    for item in plan.items:
        files = files_of(item, fetcher.sources)
        record: dict[str, Any] = {"stamps": {str(file): stamp(file) for file in files}}
        try:
            if not item.file and item.pdb_id in failures:
                raise failures[item.pdb_id]
            record |= _read(item, files)
        except StructureError as error:
            record |= {"stage": error.stage, "reason": error.reason}
        records.append(record)
    check_losses(plan, records, max_excluded_share)
    return records


def is_current(plan: Plan, records: Sequence[Mapping[str, Any]], sources: list[str]) -> bool:
    """Whether each item would come from the same file again, with the same content."""
    return all(
        list(record["stamps"]) == list(map(str, files_of(item, sources)))
        and all(is_unchanged(Path(file), earlier) for file, earlier in record["stamps"].items())
        for item, record in zip(plan.items, records, strict=True)
    )


def files_of(item: Item, sources: list[str]) -> list[Path]:
    """A lock table may stand for any file of the name, since it knows the checksum."""
    if item.file:
        return [Path(item.file)]
    return files_on_disk(sources, item.pdb_id)[: None if item.locked else 1]


def _read(item: Item, files: list[Path]) -> dict[str, Any]:
    fitting = (file for file in files if _checksum(file) == item.locked["file_sha256"])
    file = next(fitting, files[0]) if files[1:] else files[0]
    content = read_content(file)
    return {
        "file": str(file),
        "sha256": hashlib.sha256(content).hexdigest(),
        "text_mb": round(len(content) / 1e6, 2),
        **_size(content, item),
    }


def _checksum(file: Path) -> str | None:
    try:
        return hashlib.sha256(read_content(file)).hexdigest()
    except StructureError:
        return None


def _size(content: bytes, item: Item) -> dict[str, Any]:
    """A rough size from the alpha carbons, to ask for memory and time. Preparation judges the file."""
    try:
        entry = parse_entry(content, alpha_carbons_only=True)
        atoms = (assembled(entry, item.assembly, None, MAX_RESIDUES) if item.assembly else entry).atoms
    except StructureError:
        atoms = []
    if not item.assembly:
        atoms = [atom for atom in atoms if atom.chain in item.chain.split(",")] or atoms
    positions = np.array([atom.position for atom in atoms] or [(0, 0, 0)])
    extent = np.minimum(np.ptp(positions, axis=0) + _SIDE_CHAIN_REACH, 400)
    return {"length": len({atom[:2] for atom in atoms}), "extent": extent.round(1).tolist()}
