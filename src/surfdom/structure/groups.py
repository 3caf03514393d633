"""What is not a standard amino acid: caps and links that are kept, and ligands and ions that are not."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from surfdom.datatypes.chain import METALS
from surfdom.structure.charges import formal_charge
from surfdom.structure.chemistry import HEAVY_ATOMS, ION_CHARGES, element_of
from surfdom.structure.entry import Atom, Entry, Position
from surfdom.structure.polymer import Residue, is_amino_acid

COVALENT = 1.75  # Å
METAL_CONTACT = 3.0
_NAMES_SHOWN = 12


@dataclass(frozen=True, eq=False)
class Group:
    chain: str
    label: str
    name: str
    atoms: dict[str, Atom]  # heavy ones, of one conformer

    @property
    def positions(self) -> np.ndarray:
        return np.array([atom.position for atom in self.atoms.values()])

    @property
    def metal(self) -> str | None:
        """Its element, if it is a lone metal ion. CA, CD and NA also name carbons and nitrogens."""
        symbol = element_of(next(iter(self.atoms.values())), is_alone=True) if len(self.atoms) == 1 else ""
        return symbol if symbol in METALS else None

    @property
    def charge(self) -> int:
        if len(self.atoms) > 1:
            return formal_charge(list(self.atoms.values()))
        symbol = element_of(next(iter(self.atoms.values())), is_alone=True)
        return ION_CHARGES.get(self.name, ION_CHARGES.get(symbol, 2 * (symbol in METALS)))


def other_groups(entry: Entry, polymer: Collection[tuple[str, str]], chains: Collection[str]) -> list[Group]:
    """All but the chosen chains' residues, given by chain and label, and other chains' amino acids."""
    groups = []
    for (chain, label, name), run in groupby(entry.atoms, key=lambda atom: atom[:3]):
        atoms = list(run)
        is_residue = is_amino_acid(atoms[0], entry) or {"N", "CA", "C"} <= {atom.name for atom in atoms}
        if not (is_residue and (chain not in chains or (chain, label) in polymer)):
            heavy = [atom for atom in atoms if element_of(atom, is_alone=len(atoms) == 1) not in ("H", "D")]
            best: dict[str, Atom] = {}
            for atom in heavy:
                best[atom.name] = max(best.get(atom.name, atom), atom, key=lambda a: a.occupancy)
            groups += [Group(chain, label, name, best)] if best else []
    return groups


def backbone_groups(residues: Sequence[Residue], candidates: Sequence[Group]) -> list[Group]:
    """What is bonded to a loose end of the backbone: a cap, or a link such as a chromophore.

    Some programs write a cap's atoms into the residue itself. Those leave its `extras`.
    """
    found: dict[int, Group] = {}
    owners = [group for group in candidates if not group.metal for _ in group.atoms]
    positions = np.vstack([np.empty((0, 3)), *(group.positions for group in candidates if not group.metal)])
    for at, residue in enumerate(residues):
        is_loose = {
            "N": at == 0 or not residues[at - 1].is_bonded_to(residue),
            "C": at + 1 == len(residues) or not residue.is_bonded_to(residues[at + 1]),
        }
        for end in (end for end in "NC" if is_loose[end] and end in residue.atoms):
            near = np.flatnonzero(np.linalg.norm(positions - residue.atoms[end], axis=1) < COVALENT)
            for group in (owners[index] for index in near):
                if _closes(end, residue.atoms[end], list(group.atoms.values())):
                    found[id(group)] = group
            own = _joined_to(residue.atoms[end], residue.extras.values())
            if _closes(end, residue.atoms[end], own):
                name = residue.deposited_name if residue.deposited_name not in HEAVY_ATOMS else "CAP"
                group = Group(
                    residue.chain, residue.label, name, {a.name: residue.extras.pop(a.name) for a in own}
                )
                found[id(group)] = group
    return list(found.values())


def bound_ions(groups: Iterable[Group], residues: Sequence[Residue]) -> list[Group]:
    """The metal ions that touch the residues. One on an assembly's axis counts once."""
    donors = np.array([at for r in residues for name, at in r.atoms.items() if name[0] in "NOS"]).reshape(
        -1, 3
    )
    ions: list[Group] = []
    for group in (group for group in groups if group.metal):
        is_new = all(math.dist(group.positions[0], ion.positions[0]) > 1.5 for ion in ions)
        if is_new and touches(group, donors):
            ions.append(group)
    return ions


def touches(group: Group, positions: np.ndarray) -> bool:
    own = group.positions
    is_near = (
        (positions > own.min(axis=0) - METAL_CONTACT) & (positions < own.max(axis=0) + METAL_CONTACT)
    ).all(1)
    return bool((np.linalg.norm(positions[is_near, None] - own, axis=2) < METAL_CONTACT).any())


def metals_in(groups: Iterable[Group]) -> list[str]:
    """Lone ions, and the common metals of cofactors."""
    inside = ("FE", "ZN", "MG", "MN", "CU")
    return sorted(
        symbol
        for group in groups
        for symbol in (
            [group.metal]
            if group.metal
            else [s for s in map(element_of, group.atoms.values()) if s in inside]
        )
    )


def removal_lines(groups: Iterable[Group]) -> list[tuple[str, int]]:
    """A line for each kind of group, with the charge of them all."""
    kinds = [((group.name, tuple(group.atoms)), group) for group in groups]
    counts, examples = Counter(kind for kind, _ in kinds), dict(reversed(kinds))
    lines = []
    for kind, count in counts.items():
        group, charge = examples[kind], examples[kind].charge
        title = f"{group.name}{group.label}" if count == 1 else f"{count} x {group.name}"
        lines.append((removal_line(title, list(group.atoms), charge), count * charge))
    return lines


def removal_line(title: str, names: list[str], charge: int) -> str:
    atoms = " ".join(names) if len(names) <= _NAMES_SHOWN else f"{len(names)} atoms"
    return f"{title}: {atoms} (charge {charge:+d})".replace("+0)", "0)")


def _joined_to(position: Position, atoms: Iterable[Atom]) -> list[Atom]:
    rest, joined, front = list(atoms), [], [position]
    while front:
        here = front.pop()
        reached = [atom for atom in rest if math.dist(atom.position, here) < COVALENT]
        rest = [atom for atom in rest if atom not in reached]
        joined += reached
        front += [atom.position for atom in reached]
    return joined


def _closes(end: str, position: Position, atoms: list[Atom]) -> bool:
    """An amide or an ester does. A methyl leaves an amine charged, and a lone oxygen is the acid's own."""
    for atom in (atom for atom in atoms if math.dist(atom.position, position) < COVALENT):
        neighbours = [element_of(a) for a in atoms if 0 < math.dist(a.position, atom.position) < COVALENT]
        if "O" in neighbours if end == "N" else (element_of(atom) != "O" or neighbours):
            return True
    return False
