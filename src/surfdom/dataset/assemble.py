"""Numbering prepared structures and laying them out as a dataset."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from surfdom.catalog.lock import write_lock
from surfdom.catalog.plan import Item, Plan
from surfdom.dataset.exclusions import check_losses
from surfdom.dataset.layout import mesh_path, structure_path
from surfdom.dataset.manifest import write_manifest
from surfdom.errors import InputError
from surfdom.formats.tables import write_tsv
from surfdom.system.files import atomic_path, read_json, sha256

_IDENTITY = ["pdb_id", "chain", "uniprot", "start", "end", "method", "resolution"]
_EXCLUDED = ["pdb_id", "chain", "stage", "reason"]
_CHECKSUMS = ["file_sha256", "atoms_sha256"]


def assemble(
    plan: Plan,
    fetched: Mapping[str, Mapping[str, Any]],
    prepared: Path,
    folder: Path,
    settings: dict[str, Any],
    max_excluded_share: float,
) -> None:
    """Write a dataset from the per-structure folders in `prepared`. The manifest comes last."""
    records = {
        key: record if "reason" in record else read_json(prepared / key / "status.json")
        for key, record in fetched.items()
    }
    check_losses(plan, records, max_excluded_share)
    (folder / "manifest.json").unlink(missing_ok=True)
    for name in ("shape", "electro", "structures"):
        shutil.rmtree(folder / name, ignore_errors=True)

    built = [item for item in plan.items if "reason" not in records[item.key]]
    numbered = _numbered(built, settings["seed"])
    files = {}
    for number, item in numbered:
        role: Any = item.role
        places = {f"{track}.ply": mesh_path(folder, track, role, number) for track in settings["tracks"]}
        for name, place in {**places, "protonated.pqr": structure_path(folder, role, number)}.items():
            files[place] = records[item.key]["files"][name]
            _copy_checked(prepared / item.key / name, place, files[place])

    table = pd.DataFrame([_row(number, item, records[item.key]) for number, item in numbered])
    public = table.drop(columns=["role", *_CHECKSUMS])
    failed = [
        {"pdb_id": item.pdb_id, "chain": item.chain, **records[item.key]}
        for item in plan.items
        if "reason" in records[item.key]
    ]
    tables = {
        "queries.tsv": public[table["role"] == "queries"].rename(columns={"classes": "class"}),
        "collection.tsv": public[table["role"] == "collection"].drop(columns=["start", "end"]),
        "excluded.tsv": pd.concat([pd.DataFrame(rows, columns=_EXCLUDED) for rows in (failed, plan.dropped)]),
    }
    for name, content in tables.items():
        write_tsv(folder / name, content, "%.8g")
    write_lock(folder / "lock.tsv", table, settings, plan)
    files |= {folder / name: sha256(folder / name) for name in (*tables, "lock.tsv")}

    counts = {
        **plan.counts,
        "chains": sum(item.role == "collection" for item in plan.items),
        "surfaces": len(tables["collection.tsv"]),
    }
    inputs = {
        "catalog": plan.inputs,
        "structures": {item.pdb_id: records[item.key]["file_sha256"] for item in built},
        "changed_since_lock": _changes(plan, records),
    }
    write_manifest(folder, plan, settings, counts, inputs, files)


def _numbered(items: list[Item], seed: int) -> list[tuple[int, Item]]:
    """Queries count from 1 in their order. The collection counts from 0, shuffled to hide its classes."""
    queries = [item for item in items if item.role == "queries"]
    collection = sorted((item for item in items if item.role == "collection"), key=lambda item: item.key)
    if items[0].locked:
        pairs = [(int(item.locked["id"]), item) for item in items]
        return sorted(pairs, key=lambda pair: (pair[1].role != "queries", pair[0]))
    shuffled = [collection[at] for at in np.random.default_rng(seed).permutation(len(collection))]
    return [*enumerate(queries, 1), *enumerate(shuffled)]


def _row(number: int, item: Item, record: Mapping[str, Any]) -> dict[str, Any]:
    measured = {
        name: ";".join(value) if isinstance(value, list) else value
        for name, value in record.items()
        if name not in ("status", "files", "chain")
    }
    identity = {name: getattr(item, name) for name in _IDENTITY} | {"chain": item.chain or record["chain"]}
    return {"role": item.role, "id": number, "classes": item.classes, **identity, **measured}


def _copy_checked(source: Path, place: Path, checksum: str) -> None:
    if not source.is_file() or sha256(source) != checksum:
        (source.parent / "status.json").unlink(missing_ok=True)
        raise InputError(f"{source} is missing or was altered; run the build again to prepare it anew")
    with atomic_path(place) as partial:
        shutil.copyfile(source, partial)


def _changes(plan: Plan, records: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    changes = {}
    for item in (item for item in plan.items if item.locked):
        record = records[item.key]
        if "reason" in record:
            changes[str(item)] = f"can no longer be built: {record['reason']}"
        elif record["atoms_sha256"] != item.locked["atoms_sha256"]:
            changes[str(item)] = "its atoms have changed, and so has its surface"
        elif record["file_sha256"] != item.locked["file_sha256"]:
            changes[str(item)] = "its file has changed, but not the atoms that are used"
    return changes
