"""What a build will prepare, as the later steps read it."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from surfdom.system.files import file_name, read_json, write_text


@dataclass(frozen=True)
class Item:
    """A query or a member of the collection."""

    role: str
    pdb_id: str
    chain: str
    classes: str
    start: str = ""
    end: str = ""
    ranges: str = ""  # in place of start and end, where there are several
    assembly: str = ""
    fold: str = ""  # of a training domain
    uniprot: str = ""
    method: str = ""
    resolution: float | None = None
    file: str = ""
    locked: dict[str, str] = field(default_factory=dict)  # id and checksums, from a lock table

    @property
    def residues(self) -> str:
        return self.ranges or (f"{self.start}-{self.end}" if self.start else "")

    @property
    def key(self) -> str:
        """What the collection is sorted by before it is shuffled."""
        return ".".join(map(file_name, self._parts))

    @property
    def _parts(self) -> list[str]:
        assembly = self.assembly and f"assembly {self.assembly}"
        return [part for part in (self.pdb_id, self.chain, self.residues, assembly) if part]

    def __str__(self) -> str:
        return " ".join(self._parts)


@dataclass(frozen=True)
class Plan:
    items: list[Item]
    classes: dict[str, list[str]]
    composites: dict[str, list[str]]
    dropped: dict[str, list[str]]  # the columns of excluded.tsv
    counts: dict[str, int]  # how many rows each step of the selection left
    inputs: dict[str, Any]  # the catalog's source, and the SHA-256 of its files

    def save(self, path: Path) -> None:
        write_text(path, json.dumps({**vars(self), "items": [vars(item) for item in self.items]}))

    @classmethod
    def load(cls, path: Path) -> "Plan":
        fields = read_json(path)
        return cls(**{**fields, "items": [Item(**item) for item in fields["items"]]})
