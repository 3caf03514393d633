"""From the names that a user gives to the surfaces that they stand for."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from surfdom.api.superposing import is_superposed
from surfdom.dataset.folders import is_dataset_file, is_results, stored_manifest
from surfdom.dataset.layout import load_dataset
from surfdom.errors import InputError, StructureError
from surfdom.formats.meshes import mesh_files, mesh_kind
from surfdom.structure.choosing import BLANK
from surfdom.structure.polymer import protein_chains
from surfdom.structure.read import is_structure_file, parse_entry, read_content

_MESHES = ".ply, .off, .obj, .stl, .vert"


@dataclass(frozen=True)
class Input:
    name: str
    file: Path
    chain: str | None = None
    residues: str | None = None
    assembly: str | None = None
    label: str = ""  # what a dataset says of it
    is_optional: bool = False  # it was found, in a folder or among a file's chains, and not named

    @property
    def is_structure(self) -> bool:
        return not mesh_kind(self.file)


def list_inputs(name: str, track: str, assembly: str | int | None = None) -> list[Input]:
    """The surfaces that a file, FILE:CHAINS, FILE:CHAINS:RANGES, folder or dataset stands for."""
    path = Path(name)
    found = list(_in_folder(path, track)) if path.is_dir() else [_named(name)]
    if not found:
        raise InputError(f"{name}: the folder has no meshes ({_MESHES}) or structures (PDB, mmCIF)")
    wanted = None if assembly is None else str(assembly)
    return [replace(item, assembly=item.assembly or wanted) if item.is_structure else item for item in found]


def _named(name: str) -> Input:
    ends = (len(name), *(at for at, letter in reversed(list(enumerate(name))) if letter == ":"))
    end = next((at for at in ends if os.path.isfile(name[:at])), None)  # noqa: PTH113 (it may be too long)
    if end is None:
        raise InputError(f"{name}: no such file or folder")
    file, (chain, _, residues) = Path(name[:end]), name[end + 1 :].partition(":")
    if mesh_kind(file) and end < len(name):
        raise InputError(f"{name}: a mesh has no chains or residues")
    if not mesh_kind(file) and not is_structure_file(file):
        raise InputError(f"{name}: neither a mesh ({_MESHES}) nor a structure (PDB or mmCIF, gzipped or not)")
    if assembly := re.fullmatch(r"assembly=?(\w+)", chain):
        return Input(name, file, None, residues or None, assembly[1])
    return Input(name, file, chain or None, residues or None)


def each_chain(item: Input) -> list[Input]:
    """A structure without a named chain stands for all its protein chains."""
    if not item.is_structure or item.chain or item.residues or item.assembly:
        return [item]
    try:
        chains = protein_chains(parse_entry(read_content(item.file), alpha_carbons_only=True))
    except (StructureError, OSError):
        chains = []  # preparing it will tell why
    names = [chain or BLANK for chain in chains]
    return (
        [replace(item, name=f"{item.name}:{n}", chain=n, is_optional=True) for n in names]
        if names[1:]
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
        elif path.is_file() and _is_surface(path):
            is_datasets = dataset is not None and is_dataset_file(path.relative_to(dataset).as_posix())
            if not is_datasets and not is_superposed(path):
                yield Input(str(path), path, is_optional=True)


def _is_surface(path: Path) -> bool:
    """A `.face` counts through its `.vert`. PQR files lie beside the meshes that were made from them."""
    if mesh_kind(path):
        return mesh_kind(path) != "face" or not mesh_files(path)[0].exists()
    return ".pqr" not in path.name.lower() and os.access(path, os.R_OK) and is_structure_file(path)


def _collection(folder: Path, track: str) -> Iterator[Input]:
    dataset = load_dataset(folder)
    paths = dataset.mesh_paths("collection", track)
    for path, row in zip(paths, dataset.collection.itertuples(), strict=True):
        yield Input(str(path), path, label=f"{row.pdb_id} {row.chain} {row.classes}")


def _is_by_product(folder: Path) -> bool:
    is_cache = folder.name == "cache" and is_results(folder.parent / "results")
    return is_cache or (folder.name == "training" and is_results(folder.parent))
