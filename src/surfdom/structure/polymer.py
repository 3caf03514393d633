"""Telling a chain's amino acids from everything else, with one conformer each."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import groupby

from surfdom.errors import StructureError
from surfdom.structure.chemistry import (
    BACKBONE,
    D_RESIDUES,
    HEAVY_ATOMS,
    element_of,
    parent_residue,
    standard_atom_name,
)
from surfdom.structure.entry import Atom, Entry, Position

MAX_PEPTIDE_BOND = 2.0
MAX_ALPHA_CARBON_STEP = 4.3
_FLAT = 1.0  # Å³ spanned by the bonds of an alpha carbon, where 2.5 is usual


@dataclass(eq=False)
class Residue:
    chain: str
    label: str
    tag: str  # the label, after the chain's id where there are several chains
    name: str  # a standard amino acid
    deposited_name: str
    atoms: dict[str, Position]
    extras: dict[str, Atom]  # the heavy atoms that the standard residue lacks
    heavy_atoms: list[Atom]  # both kinds, as deposited
    vacant: set[str]  # the atoms without occupancy
    b_factor: float
    is_hetero: bool
    has_known_type: bool
    had_altlocs: bool
    sequence_position: int | None

    def __str__(self) -> str:
        return f"{self.tag.removesuffix(self.label)}{self.deposited_name}{self.label}"

    @property
    def has_backbone(self) -> bool:
        """Three atoms fix its orientation; with fewer, repair would invent it, mirrored half the time."""
        present = self.atoms.keys()
        return len(present & {"N", "CA", "C"}) >= 2 and len(present - {"OXT"}) >= 3

    @property
    def is_named_d(self) -> bool:
        return self.deposited_name in D_RESIDUES

    @property
    def is_d(self) -> bool:
        """By its atoms, whatever it is called, unless they lie too flat to tell."""
        if not {"N", "CA", "C", "CB"} <= self.atoms.keys():
            return self.is_named_d
        n, c, b = (
            [x - y for x, y in zip(self.atoms[name], self.atoms["CA"], strict=True)]
            for name in ("N", "C", "CB")
        )
        volume = sum(n[i] * (c[i - 2] * b[i - 1] - c[i - 1] * b[i - 2]) for i in range(3))
        return volume < 0 if abs(volume) > _FLAT else self.is_named_d

    def has_peptide_bond_to(self, following: "Residue") -> bool:
        has_ends = "C" in self.atoms and "N" in following.atoms
        return has_ends and math.dist(self.atoms["C"], following.atoms["N"]) < MAX_PEPTIDE_BOND

    def is_bonded_to(self, following: "Residue") -> bool:
        if "C" in self.atoms and "N" in following.atoms:
            return self.has_peptide_bond_to(following)
        if "CA" in self.atoms and "CA" in following.atoms:
            return math.dist(self.atoms["CA"], following.atoms["CA"]) < MAX_ALPHA_CARBON_STEP
        return False


def protein_chains(entry: Entry) -> list[str]:
    """A chain of hetero groups alone is one if they are linked, as in a D-protein."""
    found, links = {}, Counter[str]()
    last: dict[str, Atom] = {}
    for atom in entry.atoms:
        if atom.chain not in found and is_amino_acid(atom, entry):
            if atom.is_hetero and atom.name == "CA":
                before, last[atom.chain] = last.get(atom.chain, atom), atom
                is_next = before.label != atom.label
                links[atom.chain] += (
                    is_next and math.dist(before.position, atom.position) < MAX_ALPHA_CARBON_STEP
                )
            if not atom.is_hetero or links[atom.chain] >= 2:
                found[atom.chain] = True
    return list(found)


def polymer_residues(atoms: list[Atom], entry: Entry, is_one_of_several: bool) -> list[Residue]:
    """One chain's residues in file order. Hetero groups count only as links of the chain itself."""
    residues = [_one_conformer(group, entry, is_one_of_several) for group in _group_residues(atoms, entry)]
    stretches: list[list[Residue]] = []
    for residue in residues:
        if stretches and stretches[-1][-1].is_bonded_to(residue):
            stretches[-1].append(residue)
        else:
            stretches.append([residue])
    anchored = [at for at, stretch in enumerate(stretches) if not all(item.is_hetero for item in stretch)]
    if not anchored or any(item.is_named_d for item in residues):
        anchored = sorted({*anchored, *(at for at, stretch in enumerate(stretches) if len(stretch) > 2)})
    return [
        residue
        for stretch in stretches[min(anchored, default=0) : max(anchored, default=-1) + 1]
        for residue in stretch
    ]


def is_amino_acid(atom: Atom, entry: Entry) -> bool:
    name = atom.residue_name
    return name in HEAVY_ATOMS or name == "UNK" or bool(parent_residue(name, atom.is_hetero, entry.parents))


def _group_residues(in_chain: list[Atom], entry: Entry) -> list[list[Atom]]:
    groups: list[list[Atom]] = []
    by_label: dict[str, list[Atom]] = {}
    for (label, _), run in groupby(in_chain, key=lambda atom: (atom.label, atom.residue_name)):
        atoms = list(run)
        if not is_amino_acid(atoms[0], entry) and not {"N", "CA", "C"} <= {atom.name for atom in atoms}:
            continue
        earlier = by_label.get(label)
        if earlier is not None and (earlier is groups[-1] or not _repeats(earlier, atoms)):
            earlier.extend(atoms)
        elif earlier is not None and not atoms[0].is_hetero:
            raise StructureError(
                "clean", f"two residues have the number {label}; give each molecule a chain id"
            )
        else:
            groups.append(atoms)
            by_label.setdefault(label, atoms)
    return groups


def _repeats(earlier: list[Atom], later: list[Atom]) -> bool:
    return bool({(atom.name, atom.altloc) for atom in earlier} & {(atom.name, atom.altloc) for atom in later})


def _one_conformer(atoms: list[Atom], entry: Entry, is_one_of_several: bool) -> Residue:
    """Take the most occupied residue type, then its most occupied conformer. The first wins a tie."""
    occupancies = defaultdict(list)
    for atom in atoms:
        occupancies[atom.residue_name, atom.altloc].append(atom.occupancy)
    mean = {key: round(sum(values) / len(values), 3) for key, values in occupancies.items()}
    has_altlocs = {name for name, altloc in mean if altloc}
    type_occupancy: Counter[str] = Counter()
    for (name, altloc), value in mean.items():
        if altloc or name not in has_altlocs:
            type_occupancy[name] += round(value * 1000)
    deposited = type_occupancy.most_common(1)[0][0]

    # Two types may share backbone atoms that the file lists once, under either name.
    own = [a for a in atoms if a.residue_name == deposited or (a.name in BACKBONE and not a.altloc)]
    first_seen = {key: at for at, key in enumerate(mean)}
    own.sort(
        key=lambda a: (
            a.residue_name != deposited,
            -mean[a.residue_name, a.altloc],
            first_seen[a[2], a.altloc],
        )
    )
    heavy: dict[str, Atom] = {}
    for atom in own:
        if element_of(atom) not in ("H", "D") or atom.name in BACKBONE:
            heavy.setdefault(atom.name, atom)
    first = own[0]
    parent = parent_residue(deposited, first.is_hetero, entry.parents, heavy)
    name = parent or ("ALA" if "CB" in heavy else "GLY")
    standard: dict[str, Atom] = {}
    extras = {}
    for atom in heavy.values():
        usual = standard_atom_name(name, atom.name)
        # O1 and O2 end a chain in some programs' files, but belong to the modification in a hetero group.
        if usual in (*HEAVY_ATOMS[name], "OXT") and not (atom.is_hetero and atom.name in ("O1", "O2")):
            standard.setdefault(usual, atom)
        else:
            extras[atom.name] = atom
    return Residue(
        chain=first.chain,
        label=first.label,
        tag=f"{first.chain}:{first.label}" if is_one_of_several else first.label,
        name=name,
        deposited_name=deposited,
        atoms={usual: atom.position for usual, atom in standard.items()},
        extras=extras,
        heavy_atoms=list(heavy.values()),
        vacant={usual for usual, atom in standard.items() if atom.occupancy == 0},
        b_factor=heavy.get("CA", first).b_factor,
        is_hetero=first.is_hetero,
        has_known_type=parent is not None,
        had_altlocs=len({key for key in mean if key[1]}) > 1,
        sequence_position=first.sequence_position,
    )
