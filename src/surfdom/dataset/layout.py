"""A built dataset on disk, and reading it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from surfdom.dataset.folders import ROLES, Role, mesh_path, structure_path
from surfdom.errors import InputError
from surfdom.formats.pqr import read_pqr
from surfdom.formats.tables import read_tsv
from surfdom.system.files import read_json, short_digest

FORMAT_VERSION = 1
MAX_QUERIES_SHOWN = 30
_IDENTIFYING = ["id", "class", "classes", "pdb_id", "chain", "vertices", "volume"]
_NUMERIC = (
    "id",
    "resolution",
    "residues",
    "heavy_atoms",
    "atoms",
    "rebuilt_atoms",
    "altloc_residues",
    "net_charge",
    "removed_charge",
    "trimmed_residues",
    "vertices",
    "faces",
    "pieces",
    "area",
    "volume",
    "grid_scale",
    "apbs_spacing",
)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Numbered surfaces with their labels. Paths come in the order of the tables' rows."""

    folder: Path
    queries: pd.DataFrame
    collection: pd.DataFrame
    excluded: pd.DataFrame
    manifest: dict[str, Any]

    @property
    def tracks(self) -> list[str]:
        return self.manifest["tracks"]

    @property
    def classes(self) -> list[str]:
        return list(self.manifest["classes"])

    @property
    def composites(self) -> dict[str, list[str]]:
        return self.manifest["composites"]

    @property
    def labels(self) -> list[tuple[str, ...]]:
        """The classes of each collection item."""
        return [tuple(classes.split(";")) for classes in self.collection["classes"]]

    @property
    def ids(self) -> tuple[list[int], list[int]]:
        """Of the queries and of the collection."""
        return self.queries["id"].tolist(), self.collection["id"].tolist()

    @property
    def sample_of_queries(self) -> list[int]:
        """Rows grouped by class. Where there are too many to show, each class's first ones."""
        classes = self.queries["class"]
        chosen = classes.groupby(classes).cumcount().sort_values(kind="stable").index[:MAX_QUERIES_SHOWN]
        return sorted(chosen, key=lambda row: (self.classes.index(classes[row]), row))

    @property
    def fingerprint(self) -> str:
        """Of which surface and labels each id stands for."""
        tables = (self.table(role) for role in ROLES)
        return short_digest([table.filter(_IDENTIFYING).astype(str).to_numpy().tolist() for table in tables])

    def table(self, role: Role) -> pd.DataFrame:
        return self.queries if role == "queries" else self.collection

    def sequences(self, role: Role) -> list[str]:
        """Of each item's residues. Format 1 need not list them, and then only a copy with atoms has them."""
        if "sequence" in self.table(role):
            return self.table(role)["sequence"].tolist()
        if not (self.folder / "structures").is_dir():
            return [""] * len(self.table(role))
        return [read_pqr(path).sequence if path.exists() else "" for path in self.structure_paths(role)]

    def mesh_paths(self, role: Role, track: str = "shape") -> list[Path]:
        if track not in self.tracks:
            raise InputError(
                f"{self.folder}: the dataset has no {track} track, only {', '.join(self.tracks)}"
            )
        return [mesh_path(self.folder, track, role, number) for number in self.table(role)["id"]]

    def structure_paths(self, role: Role) -> list[Path]:
        return [structure_path(self.folder, role, number) for number in self.table(role)["id"]]


def find_dataset(folder: Path) -> Path | None:
    """The dataset in `folder`, which may also be a build's directory or its `results`."""
    candidates = (folder, folder / "datasets", folder / "results" / "datasets")
    return next((path for path in candidates if (path / "manifest.json").is_file()), None)


def open_manifest(folder: Path) -> tuple[Path, dict[str, Any]]:
    root = find_dataset(folder)
    if root is None:
        raise InputError(
            f"{folder}: not a dataset (no manifest.json); a build writes one to results/datasets"
        )
    manifest = read_json(root / "manifest.json")
    version = manifest.get("format_version") if isinstance(manifest, dict) else None
    if version != FORMAT_VERSION:
        raise InputError(
            f"{root / 'manifest.json'}: format version {version}, but this surfdom reads {FORMAT_VERSION}"
        )
    return root, manifest


def load_dataset(folder: str | Path) -> Dataset:
    """Open a built dataset, such as `results/datasets`."""
    root, manifest = open_manifest(Path(folder))
    return Dataset(
        folder=root,
        queries=read_tsv(root / "queries.tsv", _NUMERIC),
        collection=read_tsv(root / "collection.tsv", _NUMERIC),
        excluded=read_tsv(root / "excluded.tsv"),
        manifest=manifest,
    )
