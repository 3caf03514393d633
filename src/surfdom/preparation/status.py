"""The folder that `surfdom prepare` writes, whose `status.json` tells which of its files are ours."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from surfdom.errors import InTheWay
from surfdom.system.files import atomic_path, sha256, write_json

STATUS = "status.json"
OUTPUTS = ("shape.ply", "electro.ply", "protonated.pqr")


def check_replaceable(folder: Path, coming: Mapping[str, str] | None = None) -> None:
    """A file is ours if the status lists its checksum, or if it is just what is `coming`."""
    listed = _listed(folder)
    if listed is None:
        raise InTheWay(folder / STATUS)
    for name in OUTPUTS:
        if (folder / name).exists() and sha256(folder / name) not in (
            listed.get(name),
            (coming or {}).get(name),
        ):
            raise InTheWay(folder / name)


def write_folder(folder: Path, status: dict[str, Any], files: Mapping[str, bytes]) -> None:
    """Nothing is replaced until every new file is whole."""
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    check_replaceable(folder, checksums)
    with ExitStack() as renaming:
        write_json(renaming.enter_context(atomic_path(folder / STATUS)), {**status, "files": checksums})
        for name, content in files.items():
            renaming.enter_context(atomic_path(folder / name)).write_bytes(content)
        for name in set(OUTPUTS) - set(files):
            (folder / name).unlink(missing_ok=True)


def note_failure(folder: Path, stage: str, reason: str) -> None:
    """Unless the folder holds an earlier result, or a status that is not ours."""
    if _listed(folder) == {}:
        write_json(folder / STATUS, {"status": "failed", "stage": stage, "reason": reason})


def _listed(folder: Path) -> dict[str, str] | None:
    try:
        status = json.loads((folder / STATUS).read_bytes())
        if status["status"] == "failed" and set(status) == {"status", "stage", "reason"}:
            return {}
        return dict(status["files"]) if "atoms_sha256" in status else None
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError):
        return None
