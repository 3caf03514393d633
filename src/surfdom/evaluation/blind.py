"""An archive of meshes that gives away neither labels nor origin, and the key to it."""

import secrets
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from surfdom.dataset.folders import ROLES, mesh_path
from surfdom.dataset.guarding import check_outputs
from surfdom.dataset.layout import Dataset
from surfdom.errors import InputError
from surfdom.evaluation.motion import placed, random_motion
from surfdom.formats import ply
from surfdom.formats.meshes import read_mesh
from surfdom.formats.tables import read_user_table, write_tsv
from surfdom.system.files import atomic_path, short_digest


def write_blind_archive(dataset: Dataset, archive: Path, key: Path, seed: int | None = None) -> None:
    if key.exists() or key.resolve() == archive.resolve():
        raise InputError(f"{key}: a key is never overwritten, since an archive is useless without it")
    check_outputs([archive, key], [])
    seed = secrets.randbits(128) if seed is None else seed
    rng = np.random.default_rng(seed)
    rows = []
    with atomic_path(archive) as partial, zipfile.ZipFile(partial, "w") as zipped:
        for role, ids in zip(ROLES, dataset.ids, strict=True):
            for blind_id, number in enumerate(rng.permutation(ids), int(role == "queries")):
                motion = random_motion(rng)
                for track in dataset.tracks:
                    moved = placed(read_mesh(mesh_path(dataset.folder, track, role, number)), *motion)
                    name = zipfile.ZipInfo(str(mesh_path(Path(), track, role, blind_id)))
                    name.external_attr = 0o644 << 16
                    zipped.writestr(name, ply.encode(moved), zipfile.ZIP_DEFLATED, 1)
                rows.append({"role": role, "blind_id": blind_id, "id": number})
        table = pd.DataFrame(rows).assign(dataset=_fingerprint(dataset), seed=f"seed {seed}")
        write_tsv(key, table, is_secret=True)


def blind_ids(dataset: Dataset, key: Path) -> tuple[list[int], list[int]]:
    """The archive's number for each row of the dataset's queries and collection."""
    table = read_user_table(key, [("role",), ("blind_id",), ("id",), ("dataset",)])
    if set(table["dataset"]) != {_fingerprint(dataset)}:
        raise InputError(f"{key}: this key belongs to another dataset than {dataset.folder}")
    blind = table.set_index(["role", "id"])["blind_id"].to_dict()
    try:
        queries, collection = (
            [int(blind[role, str(number)]) for number in ids]
            for role, ids in zip(ROLES, dataset.ids, strict=True)
        )
    except (KeyError, ValueError):
        raise InputError(f"{key}: some of its rows are missing or altered") from None
    return queries, collection


def _fingerprint(dataset: Dataset) -> str:
    chains = [dataset.table(role)[["id", "pdb_id", "chain"]].to_numpy().tolist() for role in ROLES]
    return f"dataset {short_digest(chains)}"
