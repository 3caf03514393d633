"""Where a dataset keeps its files, and telling such a folder from any other."""

import json
import re
from pathlib import Path
from typing import Any, Literal

from surfdom.dataset.results import SELECTIONS

Role = Literal["queries", "collection"]
ROLES: tuple[Role, Role] = ("queries", "collection")
MANIFEST = "manifest.json"
TABLES = ("queries.tsv", "collection.tsv", "excluded.tsv", "lock.tsv")
_NUMBERED = re.compile(
    r"(shape|electro)/(queries|collection)/\d+_\1\.ply|structures/(queries|collection)/\d+\.pqr"
)


def mesh_path(folder: Path, track: str, role: Role, number: int) -> Path:
    return folder / track / role / f"{number}_{track}.ply"


def structure_path(folder: Path, role: Role, number: int) -> Path:
    return folder / "structures" / role / f"{number}.pqr"


def is_dataset_file(name: str) -> bool:
    return name in (MANIFEST, *TABLES) or _NUMBERED.fullmatch(name) is not None


def dataset_files(folder: Path) -> list[Path]:
    """Whatever in the folder has the name of one of a dataset's files."""
    found = (*folder.glob("*.*"), *folder.glob("*/*/*"))
    return sorted(path for path in found if is_dataset_file(path.relative_to(folder).as_posix()))


def stored_manifest(folder: Path) -> dict[str, Any] | None:
    """None unless the folder has a manifest, and it is ours."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return None
    return manifest if isinstance(manifest, dict) and {"format_version", "tracks"} <= set(manifest) else None


def is_results(folder: Path) -> bool:
    """Whether it is a build's `results/`, under whatever name."""
    has_dataset = stored_manifest(folder / "datasets") is not None
    return has_dataset and (folder.name == "results" or (folder / SELECTIONS["datasets"]).is_file())
