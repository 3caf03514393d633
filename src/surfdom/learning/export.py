"""Writing a dataset's export."""

import hashlib
import io
import json
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from surfdom import __version__
from surfdom.cache.code import code_digest
from surfdom.cache.entries import Entry, cached
from surfdom.dataset.folders import ROLES
from surfdom.dataset.guarding import check_outputs
from surfdom.dataset.layout import Dataset
from surfdom.errors import InputError, InTheWay, ProgramError
from surfdom.formats.meshes import read_mesh
from surfdom.formats.pqr import read_pqr
from surfdom.formats.tables import write_tsv
from surfdom.learning import card, splits
from surfdom.learning.audit import audit
from surfdom.learning.features import feature_names, item_arrays
from surfdom.learning.loading import FORMAT_VERSION, RECORD, item_file
from surfdom.learning.ownership import TABLES, own_files
from surfdom.learning.remeshing import remeshed
from surfdom.learning.splits import SplitSettings
from surfdom.methods.runner import Progress, no_progress
from surfdom.system.files import sha256, short_digest, write_bytes, write_json, write_text

_IDENTITY = ["pdb_id", "chain", "uniprot", "residues"]


def export_learning(
    dataset: Dataset,
    folder: Path,
    vertices: int,
    settings: SplitSettings,
    seed: int,
    threads: int = 1,
    cache: Path | None = None,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Its record comes last. Until then that lists what is ours, and says that the export is not whole."""
    track = dataset.tracks[-1]
    sources = {
        item_file(role, number): (mesh.absolute(), atoms.absolute())
        for role, ids in zip(ROLES, dataset.ids, strict=True)
        for number, mesh, atoms in zip(
            ids, dataset.mesh_paths(role, track), dataset.structure_paths(role), strict=True
        )
    }
    for file in (file for pair in sources.values() for file in pair if not file.is_file()):
        raise InputError(f"{file}: no such file; an export needs the dataset's meshes and structures")
    earlier = _check_way(folder, [*sources, *TABLES])
    sequences, labels = dataset.sequences("collection"), dataset.labels
    cluster_of = splits.clusters(sequences, labels, settings, threads)
    split_of = splits.assign(cluster_of, labels, settings, seed)
    write_json(
        folder / RECORD,
        {"format_version": FORMAT_VERSION, "is_whole": False, "files": sorted({*earlier, *sources, *TABLES})},
    )

    jobs = (
        delayed(_write_item)(*pair, vertices, (folder / name).absolute(), cache and cache.absolute())
        for name, pair in sources.items()
    )
    checksums = {}
    for name, checksum in zip(sources, Parallel(threads, return_as="generator")(jobs), strict=True):
        checksums[name] = checksum
        progress("Remeshing", len(checksums), len(sources))
    items = _item_table(dataset, split_of, cluster_of)
    column = {name: at for at, name in enumerate(dataset.classes)}
    record = {
        "format_version": FORMAT_VERSION,
        "is_whole": True,
        "surfdom": __version__,
        "dataset": dataset.fingerprint,
        "vertices": vertices,
        "splits": asdict(settings),
        "seed": seed,
        "notes": splits.shortfalls(cluster_of, split_of, labels, settings),
        "classes": dataset.classes,
        "features": feature_names(track == "electro"),
        "items": [
            {
                "id": row.id,
                "role": row.role,
                "split": row.split,
                "classes": [column[n] for n in row.classes.split(";")],
            }
            for row in items.itertuples()
        ],
    }
    nearest = audit(dataset, sequences, split_of, threads)
    write_tsv(folder / "items.tsv", items)
    write_tsv(folder / "audit.tsv", nearest, "%.4f")
    write_tsv(folder / "features.tsv", card.feature_table(feature_names(track == "electro")))
    write_text(folder / "README.md", card.data_card(dataset, record, nearest))
    for name in set(earlier) - {*sources, *TABLES}:
        (folder / name).unlink(missing_ok=True)
    record["files"] = checksums | {name: sha256(folder / name) for name in TABLES}
    write_text(folder / RECORD, json.dumps(record) + "\n")
    return record


def _check_way(folder: Path, names: Collection[str]) -> list[str]:
    check_outputs([folder / RECORD], [])
    earlier = own_files(folder)
    for name in (name for name in names if name not in earlier and (folder / name).exists()):
        raise InTheWay(folder / name)
    return sorted(earlier)


def _item_table(dataset: Dataset, split_of: list[str], cluster_of: np.ndarray) -> pd.DataFrame:
    queries = dataset.queries.rename(columns={"class": "classes"}).assign(
        role="queries", split="", cluster=""
    )
    items = dataset.collection.assign(role="collection", split=split_of, cluster=cluster_of)
    table = pd.concat([items.sort_values("id"), queries.sort_values("id")])
    return table.reindex(columns=["id", "role", "split", "cluster", "classes", *_IDENTITY])


def _write_item(mesh_file: Path, atoms_file: Path, vertices: int, out: Path, cache: Path | None) -> str:
    def make() -> Entry:
        full = read_mesh(mesh_file)
        try:
            return Entry(item_arrays(remeshed(full, vertices), full, read_pqr(atoms_file)))
        except ProgramError as error:
            raise ProgramError(f"{mesh_file}: {error}") from None

    if cache is None:
        entry = make()
    else:
        code = code_digest("surfdom.learning.features", "surfdom.learning.remeshing")
        digest = short_digest([sha256(mesh_file), sha256(atoms_file), vertices, code])
        entry = cached(cache / "remeshed" / f"{digest}.npz", make)
    stream = io.BytesIO()
    arrays: dict[str, Any] = entry.arrays
    np.savez(stream, **arrays)
    write_bytes(out, stream.getvalue())
    return hashlib.sha256(stream.getvalue()).hexdigest()
