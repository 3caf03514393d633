"""Hydrogens, charges and radii from pdb2pqr, with PROPKA's titration states."""

import logging
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import groupby

import numpy as np

from surfdom.datatypes.chain import Chain
from surfdom.errors import StructureError
from surfdom.structure.passengers import with_passengers
from surfdom.structure.titration import Ends, titrate
from surfdom.system.programs import time_limit

_PEPTIDE_BOND = 2.0  # Å, at the most
_BINDING = {"CYS": ("SG",), "HIS": ("ND1", "NE2"), "ASP": ("OD1", "OD2"), "GLU": ("OE1", "OE2")}
_METAL_BOND = {"S": 3.0, "N": 2.7, "O": 2.9}
_SOFT_ON_SULFUR = ("LI", "NA", "K", "RB", "CS", "MG", "CA", "SR", "BA")  # these leave a thiol as it is


@dataclass(frozen=True)
class ProtonationSettings:
    ph: float
    force_field: str


def protonate(chain: Chain, settings: ProtonationSettings, time_limit_s: float) -> Chain:
    # Their warnings speak of our renumbered copy; what matters in them is in the structure's record.
    for name in ("pdb2pqr", "propka", f"PDB2PQR{version('pdb2pqr')}"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    protein, ends = chain.subset(chain.is_amino_acid), _ends(chain)
    try:
        with time_limit("pdb2pqr", time_limit_s):
            atoms, unknown = titrate(protein, ends, _metal_ligands(chain), settings.ph, settings.force_field)
    except ValueError as error:
        raise StructureError("protonate", f"pdb2pqr gave up: {error}") from None
    if unknown:
        where = f"{unknown[0].name} of {chain.residue_tag(unknown[0].res_seq - 1)}"
        raise StructureError("protonate", f"{settings.force_field} has no charge for {where}")

    protonated = replace(
        chain,
        atom_names=np.array([atom.name for atom in atoms]),
        atom_residues=np.array([atom.res_seq - 1 for atom in atoms]),
        coordinates=np.round([atom.coords for atom in atoms], 3),
        charges=np.round([atom.ffcharge for atom in atoms], 4),
        radii=np.round([atom.radius for atom in atoms], 4),
    )
    expected = np.count_nonzero(protein.atom_names != "OXT") + sum(end.after is None for end in ends)
    if protonated.is_heavy.sum() != expected or not np.isfinite(protonated.coordinates).all():
        raise StructureError(
            "protonate", f"pdb2pqr kept {protonated.is_heavy.sum()} of {expected} heavy atoms"
        )
    return with_passengers(protonated, chain.subset(~chain.is_amino_acid))


def _ends(chain: Chain) -> list[Ends]:
    amino = chain.is_amino_acid
    caps = chain.coordinates[~amino & ~chain.is_ion]
    nitrogens, carbons = (chain.coordinates[amino & (chain.atom_names == name)] for name in "NC")
    found = []
    for _, run in groupby(range(len(carbons)), lambda at: chain.residue_chains[at : at + 1]):
        residues = list(run)
        first, last, ring = residues[0], residues[-1], len(residues) > 2
        before = _bonded(nitrogens[first], [*caps, *[carbons[last]] * ring])
        found.append(Ends(first, last, before, _bonded(carbons[last], [*caps, *[nitrogens[first]] * ring])))
    return found


def _bonded(atom: np.ndarray, others: list[np.ndarray]) -> np.ndarray | None:
    nearest = min(others, key=lambda other: float(np.linalg.norm(other - atom)), default=None)
    return nearest if nearest is not None and np.linalg.norm(nearest - atom) < _PEPTIDE_BOND else None


def _metal_ligands(chain: Chain) -> dict[int, str]:
    """The side chains that give up a proton to a metal, each with its nearest atom."""
    found = []
    for ion in np.flatnonzero(chain.is_ion):
        distances = np.linalg.norm(chain.coordinates - chain.coordinates[ion], axis=1)
        for at in np.flatnonzero(distances < max(_METAL_BOND.values())):
            residue, name = int(chain.atom_residues[at]), str(chain.atom_names[at])
            is_bound = (
                name in _BINDING.get(chain.residue_names[residue], ())
                and distances[at] < _METAL_BOND[name[0]]
            )
            if is_bound and not (name == "SG" and chain.atom_names[ion] in _SOFT_ON_SULFUR):
                found.append((distances[at], residue, name))
    return {residue: name for _, residue, name in sorted(found, reverse=True)}
