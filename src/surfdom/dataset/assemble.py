"""Numbering prepared structures and laying them out as a dataset."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from surfdom.catalog.lock import write_lock
from surfdom.catalog.plan import Item, Plan
from surfdom.dataset import thinning
from surfdom.dataset.exclusions import check_losses
from surfdom.dataset.folders import MANIFEST, dataset_files, mesh_path, structure_path
from surfdom.dataset.manifest import Provenance, write_manifest
from surfdom.errors import InputError, StructureError
from surfdom.formats.tables import write_tsv
from surfdom.preparation.prepared import Prepared
from surfdom.preparation.tasks import Worker
from surfdom.system.files import sha256, write_bytes

Record = Mapping[str, Any]
_IDENTITY = ["pdb_id", "chain", "uniprot", "start", "end", "method", "resolution", "ranges", "assembly"]
_EXCLUDED = ["pdb_id", "chain", "stage", "reason"]
_CHECKSUMS = ["file_sha256", "atoms_sha256"]


@dataclass(frozen=True)
class Limits:
    max_excluded_share: float
    max_identity: float | None  # within the collection
    scored: Sequence[Record]  # for a training set, the entries of the benchmark


def assemble(
    plan: Plan,
    entries: Sequence[Record],
    worker: Worker,
    folder: Path,
    layout: Record,
    limits: Limits,
    training_lock: Path | None = None,
) -> list[Path]:
    """Write a dataset from each item's cache entries. `layout` has its `tracks`, `ply_format` and `seed`."""
    records = [_failure(found, worker) for found in entries]
    check_losses(plan, records, limits.max_excluded_share)
    for at, reason in _left_out(plan.items, entries, records, worker, limits).items():
        records[at] = {"stage": "selection", "reason": reason}
    if all("reason" in record for record in records):
        raise InputError(
            f"nothing is left of {folder}: every fold of its table is among those that are scored"
        )
    for path in dataset_files(folder):
        path.unlink()

    provenance, rows = Provenance(), []
    files: dict[Path, str] = {}
    built = [at for at, record in enumerate(records) if "reason" not in record]
    for number, at in _numbered(plan.items, built, layout["seed"]):
        made = {
            stage: worker.read(stage, entry) for stage, entry in entries[at].items() if stage != "cleaned"
        }
        provenance.add(plan.items[at], made.values())
        prepared = Prepared.of(**{stage: result.product for stage, result in made.items()})
        files |= _write_item(folder, plan.items[at].role, number, prepared, layout)
        records[at] = prepared.record
        rows.append(_row(number, plan.items[at], prepared.record))
    _remove_empty_folders(folder)

    table, outcomes = pd.DataFrame(rows), list(zip(plan.items, records, strict=True))
    settings = {**provenance.settings, **layout}
    if limits.max_identity:
        settings["collection"] = {"max_identity": limits.max_identity}
    tables = _tables(table, outcomes, plan)
    for name, content in tables.items():
        write_tsv(folder / name, content, "%.8g")
    write_lock(folder / "lock.tsv", table, settings, plan, training_lock)
    files |= {folder / name: sha256(folder / name) for name in (*tables, "lock.tsv")}
    counts = {
        **plan.counts,
        "chains": sum(item.role == "collection" for item in plan.items),
        "surfaces": len(tables["collection.tsv"]),
    }
    inputs = {
        "catalog": plan.inputs,
        "structures": _checksums(outcomes),
        "changed_since_lock": _changes(outcomes),
    }
    write_manifest(folder, plan, settings, provenance.tools, counts, inputs, files)
    return [folder / MANIFEST, *files]


def _failure(entries: Record, worker: Worker) -> Record:
    """Bad data shows by the surface at the latest, so both tracks have the same members."""
    if "reason" in entries:
        return entries
    try:
        worker.read("surfaces", entries["surfaces"])
    except StructureError as error:
        return {"stage": error.stage, "reason": error.reason}
    return {}


def _left_out(
    items: list[Item], entries: Sequence[Record], records: Sequence[Record], worker: Worker, limits: Limits
) -> dict[int, str]:
    def sequence(own: Record) -> str:
        return worker.read("protonated", own["protonated"]).product.chain.sequence

    has_folds = any(item.fold for item in items)
    if items[0].locked or not (has_folds or limits.max_identity):
        return {}
    sequences = {at: sequence(entries[at]) for at, record in enumerate(records) if "reason" not in record}
    if limits.max_identity:
        return thinning.too_alike(items, sequences, limits.max_identity)
    scored = [sequence(own) for own in limits.scored if "reason" not in _failure(own, worker)]
    return thinning.in_scored_folds(items, sequences, scored)


def _numbered(items: list[Item], built: list[int], seed: int) -> list[tuple[int, int]]:
    """Each number with its index. Queries count from 1, and the collection from 0 in a shuffled order."""
    if items[0].locked:
        pairs = [(int(items[at].locked["id"]), at) for at in built]
        return sorted(pairs, key=lambda pair: (items[pair[1]].role != "queries", pair[0]))
    queries = [at for at in built if items[at].role == "queries"]
    collection = sorted((at for at in built if items[at].role == "collection"), key=lambda at: items[at].key)
    shuffled = [collection[place] for place in np.random.default_rng(seed).permutation(len(collection))]
    return [*enumerate(queries, 1), *enumerate(shuffled)]


def _write_item(folder: Path, role: Any, number: int, prepared: Prepared, layout: Record) -> dict[Path, str]:
    contents = prepared.files(layout["ply_format"] == "ascii")
    files = {mesh_path(folder, track, role, number): contents[f"{track}.ply"] for track in layout["tracks"]}
    files[structure_path(folder, role, number)] = contents["protonated.pqr"]
    for path, content in files.items():
        write_bytes(path, content)
    return {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}


def _remove_empty_folders(folder: Path) -> None:
    for track in ("shape", "electro"):
        for path in (folder / track / "queries", folder / track / "collection", folder / track):
            with suppress(OSError):
                path.rmdir()


def _row(number: int, item: Item, record: Record) -> dict[str, Any]:
    measured = {name: ";".join(value) if isinstance(value, list) else value for name, value in record.items()}
    identity = {name: getattr(item, name) for name in _IDENTITY}
    chain = {"chain": item.chain or record["chain"]}
    return {"role": item.role, "id": number, "classes": item.classes, **identity, **measured, **chain}


def _tables(table: pd.DataFrame, outcomes: list[tuple[Item, Record]], plan: Plan) -> dict[str, pd.DataFrame]:
    public = table.drop(columns=["role", *_CHECKSUMS])
    are_domains = any(item.residues for item, _ in outcomes if item.role == "collection")
    failed = [{**vars(item), **record} for item, record in outcomes if "reason" in record]
    return {
        "queries.tsv": public[table["role"] == "queries"].rename(columns={"classes": "class"}),
        "collection.tsv": public[table["role"] == "collection"].drop(
            columns=[] if are_domains else ["start", "end", "ranges"]
        ),
        "excluded.tsv": pd.concat([pd.DataFrame(rows, columns=_EXCLUDED) for rows in (failed, plan.dropped)]),
    }


def _checksums(outcomes: list[tuple[Item, Record]]) -> dict[str, str]:
    """By entry. A query whose file only shares its name with one of the collection's is listed apart."""
    built = [(item, record["file_sha256"]) for item, record in outcomes if "reason" not in record]
    by_name = {item.pdb_id: checksum for item, checksum in built}
    return by_name | {f"{item.pdb_id} (query)": own for item, own in built if own != by_name[item.pdb_id]}


def _changes(outcomes: list[tuple[Item, Record]]) -> dict[str, str]:
    changes = {}
    for item, record in (outcome for outcome in outcomes if outcome[0].locked):
        if "reason" in record:
            changes[str(item)] = f"can no longer be built: {record['reason']}"
        elif record["atoms_sha256"] != item.locked["atoms_sha256"]:
            changes[str(item)] = "its atoms have changed, and so has its surface"
        elif record["file_sha256"] != item.locked["file_sha256"]:
            changes[str(item)] = "its file has changed, but not the atoms that are used"
    return changes
