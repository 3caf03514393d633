"""The first model of a coordinate file, the same for PDB and mmCIF input."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

Position = tuple[float, float, float]


class Atom(NamedTuple):
    chain: str
    label: str  # the residue's author number and insertion code
    residue_name: str
    name: str
    altloc: str
    occupancy: float
    is_hetero: bool
    position: Position
    b_factor: float = 0.0
    element: str = ""
    sequence_position: int | None = None
    unit: str = ""  # what an assembly's operators name


class Copies(NamedTuple):
    """One part of a biological assembly."""

    units: list[str]
    # Each a list of 4 by 4 matrices. A copy takes one from each list, the last list's first.
    operators: list[list[np.ndarray]]


@dataclass
class Entry:
    atoms: list[Atom]
    parents: dict[str, str] = field(default_factory=dict)  # of modified residues, as the file declares them
    sequences: dict[str, list[str]] = field(default_factory=dict)  # deposited residue names, by chain
    disulfides: set[frozenset[tuple[str, str]]] = field(default_factory=set)  # pairs of (chain, label)
    assemblies: dict[str, list[Copies]] = field(default_factory=dict)
    method: str = ""

    @property
    def is_experimental(self) -> bool:
        words = ("theoretical", "predict", "comput", "silico", "model")
        return bool(self.method) and not any(word in self.method.lower() for word in words)
