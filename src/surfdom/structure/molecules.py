"""Giving each molecule its own chain id, where a file tells them apart by segment, TER or END."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, groupby
from string import ascii_uppercase
from typing import NamedTuple

from surfdom.datatypes.residues import author_number
from surfdom.structure.entry import Atom, Entry
from surfdom.structure.polymer import MAX_ALPHA_CARBON_STEP, is_amino_acid

_LANDMARKS = ("CA", "OXT", "OT2", "OC2")


class Place(NamedTuple):
    segment: str
    stretch: int  # how many TER and END records came before


def name_molecules(atoms: list[Atom], places: list[Place], entry: Entry) -> list[Atom]:
    """A segment is named by its id, a molecule without a chain id by a free letter, and a second A is A-2."""
    segments: dict[str, dict[str, list[Atom]]] = defaultdict(dict)
    for atom, place in zip(atoms, places, strict=True):
        if atom.name in _LANDMARKS and is_amino_acid(atom, entry):
            segments[atom.chain].setdefault(place.segment, []).append(atom)
    split = {
        chain
        for chain, own in segments.items()
        if not all(map(_continues, own.values(), [*own.values()][1:]))
    }
    names = [
        (place.segment or atom.chain) if atom.chain in split else atom.chain
        for atom, place in zip(atoms, places, strict=True)
    ]
    molecules: dict[str, list[list[Atom]]] = defaultdict(list)  # each as its landmarks
    runs = []
    for (name, _), indices in groupby(range(len(atoms)), lambda at: (names[at], places[at].stretch)):
        run = [atoms[at] for at in indices]
        trace = [atom for atom in run if atom.name in _LANDMARKS and is_amino_acid(atom, entry)]
        if any(not atom.is_hetero for atom in trace) or len({atom.label for atom in trace}) > 2:
            if not molecules[name] or _is_another(molecules[name][-1], trace, has_id=bool(name)):
                molecules[name].append([])
            molecules[name][-1] += trace
        runs.append((name, max(len(molecules[name]) - 1, 0), run))

    letters = _free_letters(set(names))
    lettered = [next(letters) for _ in molecules[""]] if molecules[""][1:] else [""]
    renamed = []
    for name, number, run in runs:
        chain = (f"{name}-{number + 1}" if number else name) if name else lettered[number]
        renamed += run if chain == run[0].chain else [atom._replace(chain=chain) for atom in run]
    return renamed


def _is_another(earlier: list[Atom], later: list[Atom], has_id: bool) -> bool:
    """Some programs write TER at every gap, so with a chain id it takes a number that comes again."""
    if not {atom.label for atom in earlier}.isdisjoint(atom.label for atom in later):
        return True
    return not has_id and not _continues(earlier, later)


def _continues(earlier: list[Atom], later: list[Atom]) -> bool:
    """Whether the one has no end, and the other lies as if only the residues between them were missing."""
    steps = author_number(later[0].label) - author_number(earlier[-1].label)
    is_near = math.dist(earlier[-1].position, later[0].position) < MAX_ALPHA_CARBON_STEP * steps
    return earlier[-1].name == "CA" and is_near


def _free_letters(taken: set[str]) -> Iterator[str]:
    names = (f"{letter}{turn or ''}" for turn in count() for letter in ascii_uppercase)
    return (name for name in names if name not in taken)
