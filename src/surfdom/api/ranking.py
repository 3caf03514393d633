"""A built-in method's descriptions, model and matrix on a dataset."""

from pathlib import Path

import numpy as np
import pandas as pd

from surfdom.cache.code import code_digest
from surfdom.cache.entries import Entry, cached
from surfdom.dataset.folders import ROLES
from surfdom.dataset.layout import Dataset
from surfdom.formats.tables import read_tsv, write_tsv
from surfdom.methods import poses
from surfdom.methods.descriptions import MeshSource, Stored
from surfdom.methods.models import MAX_MODEL_MB, MODEL_FILE
from surfdom.methods.runner import PoseRunner, Runner
from surfdom.system.files import check_size, sha256, short_digest

POSES_KEPT = 100  # for each query


def describe(runner: Runner, dataset: Dataset, index: Path) -> None:
    """Describe every mesh into the cache, and list them in `index`, which holds no label."""
    rows = [
        {"role": role, "id": number, "mesh": str(path), "sha256": sha256(path)}
        for role, ids in zip(ROLES, dataset.ids, strict=True)
        for number, path in zip(ids, dataset.mesh_paths(role, runner.method.track), strict=True)
    ]
    table = pd.DataFrame(rows)
    entries = runner.describe(_meshes(table)).entries
    write_tsv(index, table.assign(description=list(map(str, entries))))


def learn(runner: Runner, index: Path, folder: Path, labelled: Dataset | None) -> list[Path]:
    """Labels reach a method only if it learns from the training set."""
    descriptions = _listed(runner, index, "collection")[1]
    if labelled is None:
        return runner.learn(descriptions, folder)
    labels = pd.factorize(pd.Series([classes[0] for classes in labelled.labels]), sort=True)[0].tolist()
    table = labelled.collection
    proteins = pd.factorize(table["uniprot"].where(table["uniprot"] != "", table["pdb_id"]))[0].tolist()
    return runner.learn(descriptions, folder, labels, proteins)


def compare(runner: Runner, index: Path, model: Path | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The matrix with its ids and, if the method finds them, the poses of each query on its best hits."""
    (query_ids, queries), (item_ids, items) = (_listed(runner, index, role) for role in ROLES)

    def run() -> Entry:
        if not isinstance(runner, PoseRunner):
            return Entry({"matrix": runner.matrix(queries, items, model), "poses": np.empty(0)})
        matches = runner.matches(queries, items)
        best = [
            [query, item_ids[at], *row[at]]
            for query, row in zip(query_ids, matches, strict=True)
            for at in np.argsort(row[:, 0], kind="stable")[:POSES_KEPT]
        ]
        return Entry({"matrix": matches[..., 0], "poses": np.array(best)})

    if model is not None:
        check_size(model / MODEL_FILE, MAX_MODEL_MB)
    inputs = [queries.names, items.names, query_ids, item_ids, model and sha256(model / MODEL_FILE)]
    digest = short_digest([inputs, code_digest(__name__)])
    found = cached(runner.cache / "matrices" / f"{digest}.npz", run).arrays
    columns = ["query", "item", *poses.COLUMNS]
    return (
        pd.DataFrame(found["matrix"], query_ids, item_ids),
        pd.DataFrame(found["poses"].reshape(-1, len(columns)), columns=columns),
    )


def _listed(runner: Runner, index: Path, role: str) -> tuple[list[int], Stored]:
    table = read_tsv(index, ["id"]).query("role == @role")
    return table["id"].tolist(), runner.stored(_meshes(table))


def _meshes(table: pd.DataFrame) -> list[MeshSource]:
    return [MeshSource.file(Path(row.mesh), digest=row.sha256) for row in table.itertuples()]
