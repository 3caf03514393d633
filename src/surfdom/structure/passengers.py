"""Charges, radii and amide hydrogens for the atoms that pdb2pqr does not know: caps, links and ions.

The values are PARSE's. A group is neutral, and polar only where it forms a peptide bond.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from surfdom.datatypes.chain import Chain
from surfdom.structure.chemistry import ION_CHARGES

_RADII = {"C": 2.0, "N": 1.5, "O": 1.4, "S": 1.85, "H": 1.0}
_ION_RADIUS, _CARBONYL_RADIUS = 1.4, 1.7
_CARBONYL, _AMIDE_HYDROGEN = 0.55, 0.4
_BOND = 1.75  # Å


def with_passengers(protein: Chain, passengers: Chain) -> Chain:
    assert protein.charges is not None
    assert protein.radii is not None
    rows = []
    for residue in np.unique(passengers.atom_residues).tolist():
        group = passengers.subset(passengers.atom_residues == residue)
        if group.is_ion.any():
            charge = ION_CHARGES.get(group.residue_names[residue], 2)
            rows.append((str(group.atom_names[0]), residue, group.coordinates[0], charge, _ION_RADIUS))
        else:
            rows += [(name, residue, *rest) for name, *rest in _group_atoms(group, protein)]
    if not rows:
        return protein
    names, residues, positions, charges, radii = zip(*rows, strict=True)
    return replace(
        protein,
        atom_names=np.append(protein.atom_names, names),
        atom_residues=np.append(protein.atom_residues, residues),
        coordinates=np.vstack([protein.coordinates, np.round(positions, 3)]),
        charges=np.append(protein.charges, charges),
        radii=np.append(protein.radii, radii),
    )


def _group_atoms(group: Chain, protein: Chain) -> list[list]:
    """Name, position, charge and radius."""
    atoms: list[list] = [[name, at, 0.0, _RADII.get(name[0], 1.9)] for name, _, at in group.atoms()]
    hydrogens: list[list] = []
    for atom in atoms:
        name, position = atom[0], np.array(atom[1])
        beside = [other for other in atoms if 0 < np.linalg.norm(position - other[1]) < _BOND]
        link = int(np.argmin(np.linalg.norm(protein.coordinates - position, axis=1) + 9 * ~protein.is_heavy))
        if np.linalg.norm(protein.coordinates[link] - position) > _BOND:
            continue
        oxygen = next((other for other in beside if other[0][0] == "O"), None)
        if name[0] == "C" and protein.atom_names[link] == "N" and oxygen:
            atom[2:], oxygen[2] = [_CARBONYL, _CARBONYL_RADIUS], -_CARBONYL
        elif name[0] == "N" and protein.atom_names[link] == "C":
            is_oxygen = (protein.atom_residues == protein.atom_residues[link]) & (protein.atom_names == "O")
            bonded = [protein.coordinates[link], *(other[1] for other in beside)]
            for place in _amide_hydrogens(position, np.array(bonded), protein.coordinates[is_oxygen][0]):
                hydrogens.append([f"HN{len(hydrogens) + 1}", place, _AMIDE_HYDROGEN, _RADII["H"]])
                atom[2] -= _AMIDE_HYDROGEN
    return atoms + hydrogens


def _amide_hydrogens(nitrogen: np.ndarray, bonded: np.ndarray, oxygen: np.ndarray) -> list[np.ndarray]:
    """In the plane of the peptide bond, 1 Å from the nitrogen. The first of `bonded` is the carbonyl's."""
    outward = _unit(sum(_unit(nitrogen - other) for other in bonded))
    if len(bonded) > 1:
        return [nitrogen + outward] * (len(bonded) == 2)
    across = oxygen - bonded[0]
    across = _unit(across - outward * (across @ outward))
    return [nitrogen + outward / 2 + side * across * 0.75**0.5 for side in (1, -1)]


def _unit(vector: Any) -> np.ndarray:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)
