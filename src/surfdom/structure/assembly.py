"""Building a biological assembly from its operators."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import reduce
from itertools import product

import numpy as np

from surfdom.errors import StructureError
from surfdom.structure.entry import Atom, Entry
from surfdom.structure.polymer import is_amino_acid, protein_chains

_MAX_ATOMS_PER_RESIDUE = 100  # with hydrogens, conformers and whatever else the assembly holds


def assembled(entry: Entry, name: str, chains: Collection[str] | None, max_residues: int) -> Entry:
    """A chain's second copy is A-2. With `chains`, the other proteins are left out."""
    if name not in entry.assemblies:
        known = f"it has {', '.join(entry.assemblies)}" if entry.assemblies else "the file defines none"
        raise StructureError("clean", f"no assembly {name}; {known}")
    left_out = set() if chains is None else set(protein_chains(entry)).difference(chains)
    parts = [
        ([atom for atom in entry.atoms if atom.unit in units and atom.chain not in left_out], operators)
        for units, operators in ((set(units), operators) for units, operators in entry.assemblies[name])
    ]
    copies = [math.prod(map(len, operators)) for _, operators in parts]
    if not all(copies) or not any(atoms for atoms, _ in parts):
        raise StructureError("clean", f"assembly {name} has damaged operators, or names none of the atoms")
    residues = sum(
        count * _residue_count(atoms, entry) for count, (atoms, _) in zip(copies, parts, strict=True)
    )
    total = sum(count * len(atoms) for count, (atoms, _) in zip(copies, parts, strict=True))
    if residues > max_residues or total > _MAX_ATOMS_PER_RESIDUE * max_residues:
        raise StructureError(
            "clean",
            f"assembly {name} has {residues:,} residues; the limit is {max_residues:,}",
        )

    whole = replace(entry, atoms=[], sequences=dict(entry.sequences), disulfides=set(entry.disulfides))
    seen: Counter[str] = Counter()
    for atoms, operators in (part for part in parts if part[0]):
        for matrices in product(*operators):
            seen.update({atom.chain for atom in atoms})
            names = {chain: f"{chain}-{count}" if count > 1 else chain for chain, count in seen.items()}
            whole.atoms += _moved(atoms, reduce(np.matmul, matrices), names, name)
            whole.sequences |= {
                names[chain]: entry.sequences[chain] for chain in names if chain in entry.sequences
            }
            whole.disulfides |= {
                frozenset((names.get(chain, chain), label) for chain, label in pair)
                for pair in entry.disulfides
            }
    return whole


def _residue_count(atoms: list[Atom], entry: Entry) -> int:
    return len(
        {(atom.chain, atom.label) for atom in atoms if atom.name == "CA" and is_amino_acid(atom, entry)}
    )


def _moved(atoms: list[Atom], matrix: np.ndarray, names: dict[str, str], assembly: str) -> list[Atom]:
    rotation = matrix[:3, :3]
    if not np.allclose(rotation @ rotation.T, np.eye(3), atol=0.02) or np.linalg.det(rotation) < 0:
        raise StructureError("clean", f"an operator of assembly {assembly} is no rigid motion")
    positions = np.round(np.array([atom.position for atom in atoms]) @ rotation.T + matrix[:3, 3], 3) + 0.0
    return [
        atom._replace(chain=names[atom.chain], position=tuple(position))
        for atom, position in zip(atoms, positions.tolist(), strict=True)
    ]
