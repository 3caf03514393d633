"""The lock table: all that it takes to build the same dataset again."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from surfdom.catalog.plan import Item, Plan
from surfdom.datatypes.residues import is_residue_number, tidy_ranges
from surfdom.errors import InputError
from surfdom.formats.tables import read_user_table, write_tsv
from surfdom.system.files import sha256

_ITEM = ["role", "pdb_id", "chain", "start", "end", "classes", "uniprot", "method"]
_LOCKED = ["id", "file_sha256", "atoms_sha256"]
_OPTIONAL = ["ranges", "assembly"]
COLUMNS = [*_ITEM, "resolution", *_LOCKED]


def write_lock(
    path: Path, items: pd.DataFrame, settings: dict[str, Any], plan: Plan, training: Path | None
) -> None:
    """What holds for the whole build stands once, as JSON in the first row's last cell.

    The rows of `training`, the training set's own lock table, follow under the role `training`.
    """
    build = {"settings": settings, "classes": plan.classes, "composites": plan.composites}
    if training is not None:
        rows, theirs = _read(training)
        build["training_classes"] = theirs["classes"]
        items = pd.concat([items, rows.assign(role="training", resolution=pd.to_numeric(rows["resolution"]))])
    write_tsv(path, items[COLUMNS + _OPTIONAL].assign(build=[json.dumps(build)] + [""] * (len(items) - 1)))


def locked_settings(path: Path) -> dict[str, Any]:
    return _read(path)[1]["settings"]


def has_training_set(path: Path) -> bool:
    return "training" in set(_read(path)[0]["role"])


def locked_plan(path: Path, is_training: bool = False) -> Plan:
    table, build = _read(path)
    table = table[(table["role"] == "training") == is_training].replace({"role": {"training": "collection"}})
    if is_training:
        build = {"classes": build["training_classes"], "composites": {}}
    items = []
    for line, row in table.iterrows():
        try:
            resolution = float(row["resolution"]) if row["resolution"] else None
            optional = {"ranges": tidy_ranges(row.get("ranges")) or "", "assembly": row.get("assembly", "")}
            ends_fit = all(is_residue_number(row[end]) for end in ("start", "end")) or not row["start"]
            if row["role"] not in ("queries", "collection") or not row["id"].isdigit() or not ends_fit:
                raise ValueError
            if not set(row["classes"].split(";")) <= set(build["classes"]):
                raise ValueError
        except (ValueError, InputError):
            raise InputError(
                f"{path}: line {line} has a wrong role, id, range, class or resolution"
            ) from None
        items.append(Item(**row[_ITEM], **optional, resolution=resolution, locked=dict(row[_LOCKED])))
    if table.duplicated(["role", "id"]).any():
        raise InputError(f"{path}: line {table.duplicated(['role', 'id']).idxmax()} repeats an id")
    inputs = {"source": "lock", "files": {path.name: sha256(path)}}
    return Plan(items, build["classes"], build["composites"], {}, {}, inputs)


def _read(path: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    table = read_user_table(path, [(name,) for name in (*COLUMNS, "build")])
    try:
        build = json.loads(table["build"].max())
        parts = {key: dict(build[key]) for key in ("settings", "classes", "composites")}
        return table, parts | {"training_classes": dict(build.get("training_classes", {}))}
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path}: the column 'build' has lost the build's settings") from None
