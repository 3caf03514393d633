"""The ideal heavy atoms of each amino acid, from the definitions that pdb2pqr ships."""

from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from surfdom.structure.chemistry import HEAVY_ATOMS


@dataclass(frozen=True, eq=False)
class Template:
    names: tuple[str, ...]
    coordinates: np.ndarray
    bonds: list[tuple[str, str]]
    steps: np.ndarray  # how many bonds lie between any two atoms


@cache
def templates() -> dict[str, Template]:
    return {name: _template(definitions()[name], names) for name, names in HEAVY_ATOMS.items()}


@cache
def definitions() -> dict[str | None, ElementTree.Element]:
    spec = find_spec("pdb2pqr")  # importing it takes longer than cleaning a structure
    assert spec is not None
    residues = ElementTree.parse(Path(spec.origin or "").parent / "dat/AA.xml").getroot()
    return {residue.findtext("name"): residue for residue in residues}


def _template(residue: ElementTree.Element, names: tuple[str, ...]) -> Template:
    atoms = {atom.findtext("name"): atom for atom in residue.iter("atom")}
    coordinates = np.array([[atoms[name].findtext(axis) for axis in "xyz"] for name in names], float)
    distances = np.linalg.norm(coordinates[:, None] - coordinates, axis=2)
    steps = np.where(distances < 1.9, np.sign(distances), np.inf)
    for middle in range(len(names)):
        steps = np.minimum(steps, steps[:, middle, None] + steps[middle])
    bonds = [(names[a], names[b]) for a, b in np.argwhere(np.triu(steps == 1))]
    return Template(names, coordinates, bonds, steps.astype(int))
