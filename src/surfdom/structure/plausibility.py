"""Finding coordinates that cannot be right, before any slow step."""

import math
from itertools import combinations, pairwise

import numpy as np
from Bio.PDB.kdtrees import KDTree

from surfdom.datatypes.chain import Chain
from surfdom.datatypes.residues import author_number
from surfdom.errors import StructureError
from surfdom.structure.polymer import Residue
from surfdom.structure.templates import templates

MAX_EXTENT = 900.0  # Å; the fixed columns that pdb2pqr and EDTSurf read hold no more
MAX_DIAGONAL = 990.0  # PROPKA fails on atoms that are 1000 Å apart
_TORN_BOND, _TORN_REACH = 4.0, 12.0  # Å, between bonded atoms and between any two of a residue
_OVERLAP = 1.3  # Å
_LEAST_BOX = 15.0  # Å
_WRAPPED = "as in a simulation's frame that is wrapped into its periodic box; make the molecules whole first"


def check_unit(residues: list[Residue]) -> None:
    lengths = [math.dist(r.atoms["CA"], r.atoms["C"]) for r in residues if {"CA", "C"} <= r.atoms.keys()]
    typical = float(np.median([length for length in lengths if length] or [1.52]))
    if not 1.2 < typical < 1.9:
        unit = "in nm" if 0.12 < typical < 0.19 else "not in Å"
        raise StructureError(
            "clean", f"the coordinates are {unit}: a bond of 1.52 Å is {typical:.3g} long; convert them to Å"
        )


def drop_placeholders(residues: list[Residue]) -> list[str]:
    """Remove atoms at a dummy position, or a little astray in a side chain, so that they are rebuilt.

    Other torn atoms are refused.
    """
    dropped = []
    for residue in residues:
        atoms = residue.atoms
        dummies = [name for name, position in atoms.items() if _is_dummy(position)]
        if len(dummies) == 1 and len(atoms) > 1 and _has_neighbour(dummies[0], residue):
            dummies = []
        if _torn(residue, dummies):
            dummies = [name for name in atoms if name in dummies or name in residue.vacant]
            while (bond := _torn(residue, dummies)) and (strays := _strays(residue, bond)):
                dummies += [name for name in strays if name not in dummies]
            if pair := _torn(residue, dummies) or (len(dummies) == len(atoms) and _torn(residue, [])):
                length = math.dist(*(atoms[name] for name in pair))
                raise StructureError(
                    "clean",
                    f"atoms are torn from their residue: {' and '.join(pair)} of {residue} are "
                    f"{length:.0f} Å apart, {_WRAPPED}",
                )
        dropped += [f"{residue}: {' '.join(dummies)}"] if dummies else []
        for name in dummies:
            del atoms[name]
    return dropped


def check_unwrapped(residues: list[Residue]) -> None:
    """Whole residues on the far side of a box leave two breaks, each across the same vector."""
    jumps = [
        (before, after, np.subtract(after.atoms["N"], before.atoms["C"]))
        for before, after in pairwise(residues)
        if "C" in before.atoms
        and "N" in after.atoms
        and math.dist(before.atoms["C"], after.atoms["N"]) > _LEAST_BOX
        and author_number(after.label) == author_number(before.label) + 1
    ]
    for (before, after, one), (*_, other) in combinations(jumps[:50], 2):
        if np.linalg.norm(one + other) < 2.8:
            raise StructureError("clean", f"the chain is torn between {before} and {after}, {_WRAPPED}")


def check_layout(chain: Chain) -> None:
    extent = np.ptp(chain.coordinates, axis=0).max()
    if not extent <= MAX_EXTENT:
        raise StructureError("clean", f"the atoms span {extent:.0f} Å; the limit is {MAX_EXTENT:.0f} Å")
    if (diagonal := np.linalg.norm(np.ptp(chain.coordinates, axis=0))) > MAX_DIAGONAL:
        raise StructureError(
            "clean",
            f"the atoms span {diagonal:.0f} Å from corner to corner; the limit is {MAX_DIAGONAL:.0f} Å",
        )
    cells = np.unique(np.floor(chain.coordinates / 2), axis=0, return_counts=True)[1]
    if cells.max() > 20:  # a search for neighbours would drown in pairs
        raise StructureError("clean", f"{cells.max()} atoms overlap within 2 Å of one place")
    found = KDTree(np.ascontiguousarray(chain.coordinates), 10).neighbor_search(_OVERLAP)
    pairs = np.sort(
        chain.atom_residues[[[pair.index1, pair.index2] for pair in found] or np.empty((0, 2), int)]
    )
    pairs = pairs[pairs[:, 1] - pairs[:, 0] > 1]
    count, total = len(np.unique(pairs)), len(chain.residue_names)
    if count >= max(min(16, total / 3), total / 50, 4):
        one, other = map(chain.residue_tag, min(pairs.tolist()))
        raise StructureError(
            "clean",
            f"{count} residues overlap others, such as {one} and {other}: two molecules or domains are "
            "laid on each other; choose one",
        )


def _is_dummy(position: tuple[float, ...]) -> bool:
    return len(set(position)) == 1 and (position[0] == 0 or abs(position[0]) >= 999)


def _strays(residue: Residue, pair: tuple[str, str]) -> list[str]:
    """The archive has such slips. A periodic box tears atoms further apart."""
    if pair[1] == "OXT":
        return ["OXT"]
    template = templates()[residue.name]
    if math.dist(*(residue.atoms[name] for name in pair)) >= _LEAST_BOX or not set(pair) <= set(
        template.names
    ):
        return []
    depths = dict(zip(template.names, template.steps[template.names.index("CA")].tolist(), strict=True))
    side_chain = [name for name in residue.atoms if name in template.names[4:]]
    least = max(depths[name] for name in pair)
    is_in_side_chain = any(depths[name] == least for name in pair if name in side_chain)
    return [name for name in side_chain if depths[name] >= least] if is_in_side_chain else []


def _has_neighbour(name: str, residue: Residue) -> bool:
    return any(0 < math.dist(residue.atoms[name], position) < 1.9 for position in residue.atoms.values())


def _torn(residue: Residue, ignored: list[str]) -> tuple[str, str] | None:
    atoms = {name: position for name, position in residue.atoms.items() if name not in ignored}
    bonds = [(pair, _TORN_BOND) for pair in (*templates()[residue.name].bonds, ("C", "OXT"))]
    spokes = [((next(iter(atoms)), name), _TORN_REACH) for name in atoms]
    for (one, other), limit in bonds + spokes:
        if one in atoms and other in atoms and not math.dist(atoms[one], atoms[other]) < limit:
            return one, other
    return None
