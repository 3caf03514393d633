"""Rebuilding missing heavy atoms with PDBFixer. Missing residues are never built."""

import io
from dataclasses import replace

import numpy as np

from surfdom.datatypes.chain import Chain
from surfdom.errors import StructureError
from surfdom.structure.chemistry import HEAVY_ATOMS
from surfdom.system.programs import time_limit

# A side chain reaches about 7 Å, and PDBFixer's repulsion little further.
NEIGHBOURHOOD = 9.0
_SEED = 1  # to OpenMM, 0 means random


def missing_atoms(chain: Chain) -> list[tuple[int, str]]:
    """Residue index and atom name. The terminal OXT is not counted, since pdb2pqr places it."""
    present = set(zip(chain.atom_residues.tolist(), chain.atom_names.tolist(), strict=True))
    wanted = ((at, name) for at, residue in enumerate(chain.residue_names) for name in HEAVY_ATOMS[residue])
    return [atom for atom in wanted if atom not in present]


def repair(chain: Chain, max_rebuilt_share: float, time_limit_s: float) -> Chain:
    missing = missing_atoms(chain)
    if not missing:
        return chain
    share = len(missing) / (len(missing) + len(chain.atom_names))
    if share > max_rebuilt_share:
        raise StructureError(
            "repair",
            f"{share:.0%} of the heavy atoms are missing; the limit is {max_rebuilt_share:.0%} "
            "(structures.max_rebuilt_share)",
        )
    with time_limit("PDBFixer", time_limit_s):
        built = _run_pdbfixer(_surroundings(chain, missing))
    coordinates = np.round([built.get(atom, (np.nan,) * 3) for atom in missing], 3)
    if not np.isfinite(coordinates).all():
        raise StructureError("repair", "PDBFixer could not place every missing atom")
    whole = replace(
        chain,
        atom_names=np.append(chain.atom_names, [name for _, name in missing]),
        atom_residues=np.append(chain.atom_residues, [at for at, _ in missing]),
        coordinates=np.vstack([chain.coordinates, coordinates]),
    )
    order = [
        (*HEAVY_ATOMS[chain.residue_names[at]], "OXT").index(name)
        for at, name in zip(whole.atom_residues, whole.atom_names, strict=True)
    ]
    return whole.subset(np.lexsort(np.array([order, whole.atom_residues])))


def _surroundings(chain: Chain, missing: list[tuple[int, str]]) -> Chain:
    """The residues near a missing atom. PDBFixer's cost grows with all that it is given."""
    near = np.zeros(len(chain.atom_names), bool)
    for residue in {at for at, _ in missing}:
        tip = chain.coordinates[chain.atom_residues == residue][-1]
        near |= np.linalg.norm(chain.coordinates - tip, axis=1) < NEIGHBOURHOOD
    return chain.subset(np.isin(chain.atom_residues, chain.atom_residues[near]))


def _run_pdbfixer(chain: Chain) -> dict[tuple[int, str], tuple[float, ...]]:
    from openmm import Platform, unit
    from pdbfixer import PDBFixer

    # It downloads definitions only for non-standard residues, and cleaning leaves none.
    fixer = PDBFixer(pdbfile=io.StringIO(chain.pdb_text()), platform=Platform.getPlatformByName("Reference"))
    fixer.missingResidues = {}
    fixer.findMissingAtoms()
    fixer.missingTerminals = {}
    fixer.addMissingAtoms(seed=_SEED)
    positions = fixer.positions.value_in_unit(unit.angstrom)
    indices = np.unique(chain.atom_residues).tolist()
    return {(indices[a.residue.index], a.name): tuple(positions[a.index]) for a in fixer.topology.atoms()}
