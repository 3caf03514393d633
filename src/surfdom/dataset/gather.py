"""Fetching a plan's structures, and learning how large each one is."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from surfdom.catalog.plan import Plan
from surfdom.dataset.exclusions import check_losses
from surfdom.errors import StructureError
from surfdom.structure.fetch import Fetcher
from surfdom.structure.read import parse_entry, read_content

_SIDE_CHAIN_REACH = 10.0


def gather(plan: Plan, fetcher: Fetcher, max_excluded_share: float) -> dict[str, dict[str, Any]]:
    """By item key: the file, its checksum and its size, or else the stage and reason of the failure."""
    fetched = fetcher.fetch_all(item.pdb_id for item in plan.items if not item.file)
    records: dict[str, dict[str, Any]] = {}
    for item in plan.items:
        source = Path(item.file) if item.file else fetched[item.pdb_id]
        try:
            if isinstance(source, StructureError):
                raise source
            content = read_content(source)
        except StructureError as error:
            records[item.key] = {"stage": error.stage, "reason": error.reason}
            continue
        records[item.key] = {
            "file": str(source),
            "chain": item.chain,
            "residues": str(item.residues or ""),
            "sha256": hashlib.sha256(content).hexdigest(),
            "text_mb": round(len(content) / 1e6, 2),
            **_size(content, item.chain),
        }
    check_losses(plan, records, max_excluded_share)
    return records


def _size(content: bytes, chain: str) -> dict[str, Any]:
    """A rough size from the alpha carbons, to ask for memory and time. Preparation judges the file."""
    try:
        atoms = parse_entry(content, alpha_carbons_only=True).atoms
    except StructureError:
        atoms = []
    atoms = [atom for atom in atoms if atom.chain == chain] or atoms
    positions = np.nan_to_num([atom.position for atom in atoms] or [(0, 0, 0)])
    extent = np.minimum(np.ptp(positions, axis=0) + _SIDE_CHAIN_REACH, 400)
    return {"length": len({atom.label for atom in atoms}), "extent": extent.round(1).tolist()}
