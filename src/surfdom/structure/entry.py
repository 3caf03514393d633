"""The first model of a coordinate file, the same for PDB and mmCIF input."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Atom(NamedTuple):
    chain: str
    label: str  # the residue's author number and insertion code
    residue_name: str
    name: str
    altloc: str
    occupancy: float
    is_hetero: bool
    position: tuple[float, float, float]
    sequence_position: int | None = None


@dataclass
class Entry:
    atoms: list[Atom]
    parents: dict[str, str] = field(default_factory=dict)  # of modified residues, as the file declares them
    sequences: dict[str, list[str]] = field(default_factory=dict)  # deposited residue names, by chain
    disulfides: set[frozenset[tuple[str, str]]] = field(default_factory=set)  # pairs of (chain, label)
