"""Telling a chain's amino acids from everything else, with one conformer each."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import groupby

from surfdom.errors import StructureError
from surfdom.structure.chemistry import BACKBONE, HEAVY_ATOMS, parent_residue, standard_atom_name
from surfdom.structure.entry import Atom, Entry

MAX_PEPTIDE_BOND = 2.0
MAX_ALPHA_CARBON_STEP = 4.3


@dataclass
class Residue:
    label: str
    name: str  # a standard amino acid
    deposited_name: str
    atoms: dict[str, tuple[float, float, float]]
    is_hetero: bool
    has_known_type: bool
    had_altlocs: bool
    sequence_position: int | None

    def is_bonded_to(self, following: "Residue") -> bool:
        if "C" in self.atoms and "N" in following.atoms:
            return math.dist(self.atoms["C"], following.atoms["N"]) < MAX_PEPTIDE_BOND
        if "CA" in self.atoms and "CA" in following.atoms:
            return math.dist(self.atoms["CA"], following.atoms["CA"]) < MAX_ALPHA_CARBON_STEP
        return False


def protein_chains(entry: Entry) -> list[str]:
    return list(dict.fromkeys(a.chain for a in entry.atoms if not a.is_hetero and _is_amino_acid(a, entry)))


def choose_chain(entry: Entry, wanted: str | None) -> str:
    chains, proteins = {atom.chain for atom in entry.atoms}, protein_chains(entry)
    listed = ", ".join(chain or "(blank)" for chain in proteins)
    if not proteins:
        raise StructureError("clean", "no protein chain")
    if wanted in proteins:
        return wanted
    # A lone chain without an id is the one that a catalog calls A, or anything else.
    if len(proteins) == 1 and (not wanted or proteins == [""]):
        return proteins[0]
    if not wanted:
        raise StructureError("clean", f"several protein chains ({listed}); name one")
    problem = f"chain {wanted} is not a protein" if wanted in chains else f"no chain {wanted}"
    raise StructureError("clean", f"{problem}; the protein chains are {listed}")


def polymer_residues(entry: Entry, chain: str) -> list[Residue]:
    """The chain's residues in file order. Hetero groups count only as links of the chain itself."""
    residues = [_one_conformer(atoms, entry) for atoms in _group_residues(entry, chain)]
    stretches: list[list[Residue]] = []
    for residue in residues:
        if stretches and stretches[-1][-1].is_bonded_to(residue):
            stretches[-1].append(residue)
        else:
            stretches.append([residue])
    anchored = [at for at, stretch in enumerate(stretches) if not all(item.is_hetero for item in stretch)]
    return [residue for stretch in stretches[anchored[0] : anchored[-1] + 1] for residue in stretch]


def _is_amino_acid(atom: Atom, entry: Entry) -> bool:
    return atom.residue_name == "UNK" or bool(
        parent_residue(atom.residue_name, atom.is_hetero, entry.parents)
    )


def _group_residues(entry: Entry, chain: str) -> list[list[Atom]]:
    groups: list[list[Atom]] = []
    by_label: dict[str, list[Atom]] = {}
    in_chain = (atom for atom in entry.atoms if atom.chain == chain)
    for (label, _), run in groupby(in_chain, key=lambda atom: (atom.label, atom.residue_name)):
        atoms = list(run)
        if not _is_amino_acid(atoms[0], entry) and not {"N", "CA", "C"} <= {atom.name for atom in atoms}:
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


def _one_conformer(atoms: list[Atom], entry: Entry) -> Residue:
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
    parent = parent_residue(deposited, own[0].is_hetero, entry.parents)
    name = parent or ("ALA" if any(atom.name == "CB" for atom in own) else "GLY")
    positions: dict[str, tuple[float, float, float]] = {}
    for atom in own:
        standard = standard_atom_name(name, atom.name)
        # O1 and O2 end a chain in some programs' files, but belong to the modification in a hetero group.
        if standard in (*HEAVY_ATOMS[name], "OXT") and not (atom.is_hetero and atom.name in ("O1", "O2")):
            positions.setdefault(standard, atom.position)
    return Residue(
        label=own[0].label,
        name=name,
        deposited_name=deposited,
        atoms=positions,
        is_hetero=own[0].is_hetero,
        has_known_type=parent is not None,
        had_altlocs=len({key for key in mean if key[1]}) > 1,
        sequence_position=own[0].sequence_position,
    )
