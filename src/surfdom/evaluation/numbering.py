"""Remembering which surface each id stood for when a user's matrix was first scored."""

import hashlib
from pathlib import Path

import numpy as np

from surfdom.dataset.layout import Dataset
from surfdom.errors import InputError
from surfdom.formats.tables import read_tsv
from surfdom.system.files import read_json, write_json

FORMAT_VERSION = 1


def check_numbering(file: Path, matrix: np.ndarray, dataset: Dataset, memory: Path) -> None:
    """A matrix is known by its values and a surface by its atoms or name, so renaming hides nothing."""
    record = memory / f"{hashlib.sha256(np.ascontiguousarray(matrix).tobytes()).hexdigest()[:16]}.json"
    items = [
        {
            "role": row.role,
            "id": row.id,
            "name": " ".join(filter(None, [row.pdb_id, row.chain, row.start and f"{row.start}-{row.end}"])),
            "atoms_sha256": row.atoms_sha256,
        }
        for row in read_tsv(dataset.folder / "lock.tsv").query("role != 'training'").itertuples()
    ]
    if not record.exists():
        write_json(record, {"format_version": FORMAT_VERSION, "items": items})
        return
    earlier: dict[tuple[str, str], list[str]] = {}
    for item in read_json(record)["items"]:
        for mark in ("atoms_sha256", "name"):
            earlier.setdefault((item["role"], item[mark]), []).append(item["id"])
    for item in items:
        ids = earlier.get((item["role"], item["atoms_sha256"])) or earlier.get((item["role"], item["name"]))
        if ids and item["id"] not in ids:
            raise InputError(
                f"{file}: it was first scored under another numbering, in which {item['name']} was {ids[0]} "
                f"and not {item['id']} of the {item['role']}; compute it again on the new meshes, or restore "
                f"the seed and the files' names. If it does fit the new numbering, delete {record}"
            )
