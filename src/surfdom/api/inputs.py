"""From the names that a user gives to mesh files: folders are listed and structures prepared."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from surfdom.api.preparing import prepare
from surfdom.dataset.layout import find_dataset, load_dataset
from surfdom.dataset.recipe import PREPARATION_CODE, recipe_keys
from surfdom.errors import InputError, StructureError
from surfdom.formats.meshes import MESH_SUFFIXES
from surfdom.structure.polymer import protein_chains
from surfdom.structure.read import parse_entry, read_content
from surfdom.system.files import STRUCTURE_ENDING, sha256, short_digest
from surfdom.system.install import source_digest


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


def mesh_file(item: Input, track: str, settings: Mapping[str, Any], cache: Path) -> Path | InputError:
    """A mesh as it is, or a structure's surface, which is kept in the cache."""
    if not item.is_structure:
        return item.file
    settings = {**settings, "tracks": list({"shape": None, track: None})}
    identity = [sha256(item.file), item.chain, item.residues]
    folder = (
        cache / "prepared" / short_digest([identity, recipe_keys(settings), source_digest(*PREPARATION_CODE)])
    )
    if not (folder / "status.json").exists():
        try:
            prepare(item.file, item.chain, item.residues, settings=settings).save(folder)
        except StructureError as error:
            return InputError(f"{item.name}{str(error).removeprefix(str(item.file))}")
    return folder / f"{track}.ply"


def _in_folder(folder: Path, track: str) -> Iterator[Input]:
    root = find_dataset(folder)
    if root is not None and (root / "collection.tsv").exists():
        dataset = load_dataset(folder)
        for path, row in zip(
            dataset.mesh_paths("collection", track), dataset.collection.itertuples(), strict=True
        ):
            yield Input(str(path), path, label=f"{row.pdb_id} {row.chain} {row.classes}")
        return
    for path in sorted(folder.iterdir()):
        is_other_track = path.name in ("shape.ply", "electro.ply") and path.stem != track
        if path.name.startswith(".") or (is_other_track and (folder / f"{track}.ply").exists()):
            continue
        if path.is_dir():
            if not folder.resolve().is_relative_to(path.resolve()):
                yield from _in_folder(path, track)
        elif path.is_file() and (path.suffix.lower() in MESH_SUFFIXES or STRUCTURE_ENDING.search(path.name)):
            yield Input(str(path), path, is_optional=True)
