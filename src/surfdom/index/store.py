"""An index on disk: a record that lists shards, each a block of bytes with a table of its targets."""

import json
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from surfdom.datatypes.trace import Residues
from surfdom.errors import InputError
from surfdom.methods.base import Description
from surfdom.system.files import atomic_path, write_text

FORMAT_VERSION = 1
RECORD = "index.json"
SKIPPED = "skipped.tsv"
_RAW = ("sketch", "frame")  # every search reads these, so they are not compressed


@dataclass(frozen=True)
class Described:
    """One target, as it goes into a shard."""

    name: str
    label: str
    origin: str  # a later target of the same origin replaces it
    content: str  # a later one of the same content is a copy
    arrays: Description
    residues: Residues | None


def shard_files(folder: Path, name: str) -> tuple[Path, Path]:
    return folder / "shards" / f"{name}.npy", folder / "shards" / f"{name}.json"


def write_shard(
    folder: Path, name: str, sources: list[str], targets: Sequence[Described], skipped: list[tuple[str, str]]
) -> None:
    """The table comes last, so a shard that has one is whole."""
    blob, rows = bytearray(), []
    for target in targets:
        arrays, places = dict(target.arrays), {}
        if target.residues is not None:
            text = "\n".join(map("\t".join, zip(target.residues.chains, target.residues.labels, strict=True)))
            arrays |= {
                "alpha_carbons": target.residues.alpha_carbons,
                "residues": np.frombuffer(text.encode(), np.uint8),
            }
        for key, array in arrays.items():
            content = array.tobytes() if key in _RAW else zlib.compress(array.tobytes(), 4)
            places[key] = [len(blob), len(content), zlib.crc32(content), array.dtype.str, array.shape]
            blob += content
        rows.append(
            {key: getattr(target, key) for key in ("name", "label", "origin", "content")} | {"arrays": places}
        )
    block, table = shard_files(folder, name)
    with atomic_path(block) as partial:
        np.save(partial, np.frombuffer(blob, np.uint8))
    listed = {"sources": sources, "targets": rows, "skipped": skipped}
    write_text(table, json.dumps(listed | {"crc32": zlib.crc32(json.dumps(listed).encode())}))


def has_block(folder: Path, name: str) -> bool:
    """Of its full length. Its checksums are tested when it is read."""
    try:
        np.load(shard_files(folder, name)[0], mmap_mode="r")
    except (OSError, ValueError, EOFError):
        return False
    return True


def read_table(folder: Path, name: str) -> dict[str, Any] | None:
    """None if it is missing or damaged."""
    try:
        table = json.loads(shard_files(folder, name)[1].read_bytes())
        checksum = table.pop("crc32")
    except (OSError, ValueError, KeyError, AttributeError, TypeError):
        return None
    return table if checksum == zlib.crc32(json.dumps(table).encode()) else None


def read_record(folder: Path) -> dict[str, Any] | None:
    """None unless the folder is an index of ours."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
    except (OSError, ValueError):
        return None
    if not isinstance(record, dict) or not {"format_version", "shards", "pending"} <= set(record):
        return None
    if record["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"{folder / RECORD}: format version {record['format_version']}, "
            f"but this surfdom reads {FORMAT_VERSION}"
        )
    if not all(re.fullmatch("[0-9a-f]+", str(name)) for name in record["shards"]):
        return None
    return record


@dataclass(frozen=True, eq=False)
class Indexed:
    """One target. Its arrays are mapped when asked for, so memory does not grow with their number."""

    name: str
    label: str
    block: Path
    places: dict[str, list]

    def arrays(self, *keys: str) -> Description:
        try:
            blob = np.load(self.block, mmap_mode="r")
        except (OSError, ValueError, EOFError):
            blob = np.empty(0, np.uint8)
        found = {}
        for key in keys or (key for key in self.places if key not in ("alpha_carbons", "residues")):
            start, size, checksum, kind, shape = self.places[key]
            content = blob[start : start + size].tobytes()
            if zlib.crc32(content) != checksum:
                raise InputError(f"{self.block} is damaged; delete it, and run `surfdom index` again")
            found[key] = np.frombuffer(
                bytearray(content if key in _RAW else zlib.decompress(content)), kind
            ).reshape(shape)
        return found

    def residues(self) -> Residues | None:
        if "residues" not in self.places:
            return None
        arrays = self.arrays("residues", "alpha_carbons")
        chains, labels = zip(
            *(line.split("\t") for line in arrays["residues"].tobytes().decode().split("\n")), strict=True
        )
        return Residues(chains, labels, arrays["alpha_carbons"])


@dataclass(frozen=True, eq=False)
class Index:
    folder: Path
    record: dict[str, Any]

    @classmethod
    def open(cls, folder: Path) -> "Index":
        record = read_record(folder)
        if record is None:
            raise InputError(f"{folder / RECORD} is missing or damaged; run `surfdom index` again")
        if record["pending"]:
            raise InputError(
                f"{folder}: the index is being written, or was interrupted; run `surfdom index` again"
            )
        return cls(folder, record)

    @cached_property
    def targets(self) -> list[Indexed]:
        """Without those whose file has changed since, and without copies."""
        latest: dict[str, list[tuple[str, Indexed]]] = {}
        for block, table in self._tables():
            own: dict[str, list[tuple[str, Indexed]]] = {origin: [] for origin, _ in table["skipped"]}
            for row in table["targets"]:
                own.setdefault(row["origin"], []).append(
                    (row["content"], Indexed(row["name"], row["label"], block, row["arrays"]))
                )
            latest |= own
        distinct: dict[str, Indexed] = {}
        for content, target in (pair for pairs in latest.values() for pair in pairs):
            distinct.setdefault(content, target)
        return list(distinct.values())

    @property
    def skipped(self) -> list[str]:
        latest: dict[str, list[str]] = {}
        for _, table in self._tables():
            own: dict[str, list[str]] = {row["origin"]: [] for row in table["targets"]}
            for origin, problem in table["skipped"]:
                own.setdefault(origin, []).append(problem)
            latest |= own
        return [
            *self.record["passed_over"],
            *(problem for problems in latest.values() for problem in problems),
        ]

    def _tables(self) -> Iterator[tuple[Path, dict[str, Any]]]:
        for name in self.record["shards"]:
            block, file = shard_files(self.folder, name)
            if (table := read_table(self.folder, name)) is None:
                raise InputError(f"{file} is missing or damaged; run `surfdom index` again")
            yield block, table
