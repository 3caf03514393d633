"""From the names that a user gives to the surfaces that they stand for."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from surfdom.dataset.folders import Role, is_dataset_file, is_results, stored_manifest
from surfdom.dataset.layout import load_dataset
from surfdom.errors import InputError, StructureError
from surfdom.formats.maps import is_map
from surfdom.formats.meshes import mesh_files, mesh_kind
from surfdom.structure.choosing import BLANK
from surfdom.structure.entry import Entry
from surfdom.structure.polymer import protein_chains
from surfdom.structure.read import is_structure_file, parse_entry, read_content

MARK = "a query, superposed by surfdom"
_KINDS = "mesh (.ply, .off, .obj, .stl, .vert), map (.mrc, .map, .ccp4) or structure (PDB, mmCIF)"
_ARCHIVE = re.compile(r"\.(tar(\.(gz|bz2|xz))?|tgz)$", re.IGNORECASE)


@dataclass(frozen=True)
class Input:
    name: str
    file: Path
    chain: str | None = None
    residues: str | None = None
    assembly: str | None = None
    level: float | None = None
    label: str = ""  # what a dataset says of it
    is_optional: bool = False  # it was found, in a folder or among a file's chains, and not named

    @property
    def is_structure(self) -> bool:
        return not mesh_kind(self.file) and not is_map(self.file)


@dataclass
class Listing:
    inputs: list[Input] = field(default_factory=list)
    archives: list[Input] = field(default_factory=list)
    indexes: list[Path] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def extend(self, other: "Listing") -> None:
        for name, values in vars(other).items():
            getattr(self, name).extend(values)


def list_inputs(
    names: Iterable[str | Path],
    track: str,
    assembly: str | int | None = None,
    level: float | None = None,
    role: Role = "collection",
    are_optional: bool = False,
) -> Listing:
    """Each name is a file, FILE:CHAINS, FILE:CHAINS:RANGES, a folder, an index, or a dataset's `role`."""
    walker = _Walker(track, role)
    for name in map(str, names):
        try:
            walker.add(name)
        except InputError as error:
            if not are_optional:
                raise
            walker.listing.skipped.append(str(error))
    listing, wanted = walker.listing, None if assembly is None else str(assembly)
    for items in (listing.inputs, listing.archives):
        distinct: dict[tuple, Input] = {}
        for item in items:
            key = (mesh_files(item.file)[0].resolve(), item.chain, item.residues, item.assembly)
            first = distinct.setdefault(key, replace(item, assembly=item.assembly or wanted, level=level))
            distinct[key] = replace(first, is_optional=first.is_optional and item.is_optional)
        items[:] = distinct.values()
    return listing


def each_chain(item: Input, entry: Entry | None = None) -> list[Input]:
    """A structure without a named chain stands for all its protein chains."""
    if not item.is_structure or item.chain or item.residues or item.assembly:
        return [item]
    try:
        chains = protein_chains(entry or parse_entry(read_content(item.file), alpha_carbons_only=True))
    except (StructureError, OSError):
        chains = []  # preparing it will tell why
    names = [chain or BLANK for chain in chains]
    if len(names) < 2:
        return [item]
    return [replace(item, name=f"{item.name}:{name}", chain=name, is_optional=True) for name in names]


def printable(name: str | Path) -> str:
    """A file's name need not be UTF-8, but a table's text must."""
    return os.fsencode(name).decode(errors="backslashreplace")


def is_superposed(path: Path) -> bool:
    with path.open("rb") as stream:
        return MARK.encode() in stream.read(100)


def is_index(folder: Path) -> bool:
    has_shards = any(re.fullmatch(r"[0-9a-f]{16}\.npy", path.name) for path in folder.glob("shards/*.npy"))
    record = folder / "index.json"
    return has_shards or (
        record.is_file() and record.stat().st_size < 10**8 and b'"passed_over"' in record.read_bytes()
    )


@dataclass
class _Walker:
    track: str
    role: Role
    listing: Listing = field(default_factory=Listing)
    visited: set[Path] = field(default_factory=set)

    def add(self, name: str) -> None:
        path, listing = Path(name), self.listing
        if not os.path.isdir(name):  # noqa: PTH112 (it may be too long for a name)
            item = _named(name)
            (listing.archives if _ARCHIVE.search(item.file.name) else listing.inputs).append(item)
        elif is_index(path):
            listing.indexes += [path] * all(not path.samefile(other) for other in listing.indexes)
        elif path.resolve() not in self.visited:
            before = len(listing.inputs) + len(listing.archives), len(listing.skipped)
            listing.inputs += self._in_folder(path, None)
            if len(listing.inputs) + len(listing.archives) == before[0] and not before[0]:
                cause = "".join(f"; {line}" for line in listing.skipped[before[1] :][:1])
                raise InputError(f"{printable(name)}: the folder has no {_KINDS}{cause}")

    def _in_folder(self, folder: Path, dataset: Path | None) -> Iterator[Input]:
        """A build's other meshes and its downloads are passed over. Links are followed last, and once."""
        self.visited.add(folder.resolve())
        if stored_manifest(folder) is not None and (folder / "collection.tsv").exists():
            dataset = folder
            yield from _members(folder, self.track, self.role)
        for path in sorted(folder.iterdir(), key=lambda path: (path.is_symlink(), path)):
            is_other_track = path.name in ("shape.ply", "electro.ply") and path.stem != self.track
            if path.name.startswith(".") or (is_other_track and (folder / f"{self.track}.ply").exists()):
                continue
            if not os.access(path, os.R_OK):
                cause = "it may not be read" if os.path.exists(path) else "a link to nothing"  # noqa: PTH110
                self.listing.skipped.append(f"{printable(path)}: {cause}")
            elif path.is_dir():
                is_seen = path.resolve() in self.visited or folder.resolve().is_relative_to(path.resolve())
                if not is_seen and not _is_by_product(path):
                    yield from self._in_folder(path, dataset)
            elif path.is_file() and _ARCHIVE.search(path.name):
                self.listing.archives.append(Input(printable(path), path, is_optional=True))
            elif path.is_file() and _is_surface(path):
                is_datasets = dataset is not None and is_dataset_file(path.relative_to(dataset).as_posix())
                if not is_datasets and not is_superposed(path):
                    yield Input(printable(path), path, is_optional=True)


def _named(name: str) -> Input:
    ends = (len(name), *(at for at, letter in reversed(list(enumerate(name))) if letter == ":"))
    end = next((at for at in ends if os.path.isfile(name[:at])), None)  # noqa: PTH113 (it may be too long)
    shown = printable(name)
    if end is None:
        raise InputError(f"{shown}: no such file or folder")
    file, (chain, _, residues) = Path(name[:end]), name[end + 1 :].partition(":")
    is_other = mesh_kind(file) or is_map(file) or _ARCHIVE.search(file.name)
    if is_other and end < len(name):
        raise InputError(f"{shown}: only a structure has chains and residues")
    if not is_other and not is_structure_file(file):
        raise InputError(f"{shown}: not a {_KINDS}")
    if assembly := re.fullmatch(r"assembly=?(\w+)", chain):
        return Input(shown, file, None, residues or None, assembly[1])
    return Input(shown, file, chain or None, residues or None)


def _is_surface(path: Path) -> bool:
    """PQR files lie beside the meshes that were made from them, and a .face beside its .vert."""
    if mesh_kind(path) == "face":
        return not mesh_files(path)[0].exists()
    return (
        bool(mesh_kind(path)) or is_map(path) or (".pqr" not in path.name.lower() and is_structure_file(path))
    )


def _members(folder: Path, track: str, role: Role) -> Iterator[Input]:
    dataset = load_dataset(folder)
    table = dataset.table(role).rename(columns={"class": "classes"})
    for path, row in zip(dataset.mesh_paths(role, track), table.itertuples(), strict=True):
        yield Input(printable(path), path, row.chain, label=f"{row.pdb_id} {row.chain} {row.classes}")


def _is_by_product(folder: Path) -> bool:
    is_cache = folder.name == "cache" and is_results(folder.parent / "results")
    return is_cache or (folder.name == "training" and is_results(folder.parent)) or is_index(folder)
