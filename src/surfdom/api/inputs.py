"""From the names that a user gives to the surfaces that they stand for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from surfdom.api.superposing import is_superposed
from surfdom.dataset.folders import is_dataset_file, is_results, stored_manifest
from surfdom.dataset.layout import load_dataset
from surfdom.errors import InputError, StructureError
from surfdom.formats.meshes import MESH_SUFFIXES
from surfdom.structure.polymer import protein_chains
from surfdom.structure.read import parse_entry, read_content
from surfdom.system.files import STRUCTURE_ENDING


@dataclass(frozen=True)
class Input:
    name: str
    file: Path
    chain: str | None = None
    residues: str | None = None
    label: str = ""  # what a dataset says of it
    is_optional: bool = False  # it was found, in a folder or among a file's chains, and not named

    @property
    def is_structure(self) -> bool:
        return self.file.suffix.lower() not in MESH_SUFFIXES


def list_inputs(name: str, track: str) -> list[Input]:
    """The surfaces that a file, FILE:CHAIN, FILE:CHAIN:A-B, folder or dataset stands for."""
    path = Path(name)
    if path.is_dir():
        found = list(_in_folder(path, track))
        if not found:
            raise InputError(
                f"{name}: the folder has no meshes (.ply, .off) or structures (.pdb, .ent, .cif)"
            )
        return found
    parts = re.fullmatch(r"(.+?):([^:/]*)(?::([^:/]+))?", name)
    if not path.is_file() and parts and Path(parts[1]).is_file():
        item = Input(name, Path(parts[1]), parts[2] or None, parts[3])
        if not item.is_structure:
            raise InputError(f"{name}: a mesh has no chains or residues")
        return [item]
    if not path.is_file():
        raise InputError(f"{name}: no such file or folder")
    if path.suffix.lower() not in MESH_SUFFIXES and not STRUCTURE_ENDING.search(name):
        raise InputError(
            f"{name}: neither a mesh (.ply, .off) nor a structure (.pdb, .ent, .cif, or those gzipped)"
        )
    return [Input(name, path)]


def each_chain(item: Input) -> list[Input]:
    """A structure without a named chain stands for all its protein chains."""
    if not item.is_structure or item.chain or item.residues:
        return [item]
    try:
        chains = protein_chains(parse_entry(read_content(item.file), alpha_carbons_only=True))
    except StructureError:
        chains = []  # preparing it will tell why
    return (
        [replace(item, name=f"{item.name}:{chain}", chain=chain, is_optional=True) for chain in chains]
        if chains[1:]
        else [item]
    )


def _in_folder(folder: Path, track: str, dataset: Path | None = None) -> Iterator[Input]:
    """A dataset stands for its collection. A build's other meshes and its downloads are passed over."""
    if stored_manifest(folder) is not None and (folder / "collection.tsv").exists():
        dataset = folder
        yield from _collection(folder, track)
    for path in sorted(folder.iterdir()):
        is_other_track = path.name in ("shape.ply", "electro.ply") and path.stem != track
        if path.name.startswith(".") or (is_other_track and (folder / f"{track}.ply").exists()):
            continue
        if path.is_dir():
            if not folder.resolve().is_relative_to(path.resolve()) and not _is_by_product(path):
                yield from _in_folder(path, track, dataset)
        elif path.is_file() and (path.suffix.lower() in MESH_SUFFIXES or STRUCTURE_ENDING.search(path.name)):
            is_datasets = dataset is not None and is_dataset_file(path.relative_to(dataset).as_posix())
            if not is_datasets and not is_superposed(path):
                yield Input(str(path), path, is_optional=True)


def _collection(folder: Path, track: str) -> Iterator[Input]:
    dataset = load_dataset(folder)
    paths = dataset.mesh_paths("collection", track)
    for path, row in zip(paths, dataset.collection.itertuples(), strict=True):
        yield Input(str(path), path, label=f"{row.pdb_id} {row.chain} {row.classes}")


def _is_by_product(folder: Path) -> bool:
    is_cache = folder.name == "cache" and is_results(folder.parent / "results")
    return is_cache or (folder.name == "training" and is_results(folder.parent))
