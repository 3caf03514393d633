"""What a stage hands on, and its form in the cache."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from surfdom.cache.entries import Entry
from surfdom.datatypes.chain import Chain
from surfdom.datatypes.mesh import Mesh

_RESIDUE_FIELDS = ("residue_names", "residue_labels", "residue_chains", "d_residues")


@dataclass(frozen=True, eq=False)
class Atoms:
    """A chain in the frame in which it is worked on. Adding `origin` gives the entry's own frame."""

    chain: Chain
    origin: np.ndarray
    record: dict[str, Any]

    def to_entry(self) -> Entry:
        arrays = {name: np.asarray(value) for name, value in vars(self.chain).items() if value is not None}
        return Entry({**arrays, "origin": self.origin}, self.record)

    @classmethod
    def from_entry(cls, entry: Entry) -> "Atoms":
        fields: dict[str, Any] = dict(entry.arrays)
        origin = fields.pop("origin")
        fields |= {name: tuple(fields[name].tolist()) for name in _RESIDUE_FIELDS}
        return cls(Chain(**fields), origin, entry.record)


@dataclass(frozen=True, eq=False)
class Surface:
    """In the frame of its atoms."""

    mesh: Mesh
    record: dict[str, Any]

    def to_entry(self) -> Entry:
        return Entry({"vertices": self.mesh.vertices, "faces": self.mesh.faces}, self.record)

    @classmethod
    def from_entry(cls, entry: Entry) -> "Surface":
        return cls(Mesh(entry.arrays["vertices"], entry.arrays["faces"]), entry.record)


@dataclass(frozen=True, eq=False)
class Potential:
    values: np.ndarray  # at each vertex
    record: dict[str, Any]

    def to_entry(self) -> Entry:
        return Entry({"values": self.values}, self.record)

    @classmethod
    def from_entry(cls, entry: Entry) -> "Potential":
        return cls(entry.arrays["values"], entry.record)
