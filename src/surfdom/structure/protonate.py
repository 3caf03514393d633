"""Hydrogens, charges and radii from pdb2pqr, with PROPKA's titration states."""

import logging
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import numpy as np

from surfdom.datatypes.chain import Chain
from surfdom.errors import StructureError
from surfdom.system.programs import time_limit


@dataclass(frozen=True)
class ProtonationSettings:
    ph: float
    force_field: str


def protonate(chain: Chain, settings: ProtonationSettings, scratch: Path, time_limit_s: float) -> Chain:
    from pdb2pqr.main import run_pdb2pqr

    # Their warnings speak of our renumbered copy; what matters in them is in the structure's record.
    for name in ("pdb2pqr", "propka", f"PDB2PQR{version('pdb2pqr')}"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    # pdb2pqr takes a missing input file for an entry to download, so it only ever gets one that we wrote.
    source = scratch / "repaired.pdb"
    source.write_text(chain.pdb_text())
    options = [f"--ff={settings.force_field}", "--titration-state-method=propka", f"--with-ph={settings.ph}"]
    try:
        with time_limit("pdb2pqr", time_limit_s):
            unassigned, _, molecule = run_pdb2pqr([*options, source, scratch / "pdb2pqr.pqr"])
    except RuntimeError as error:
        raise StructureError("protonate", f"pdb2pqr gave up: {error.__cause__ or error}") from None
    if unassigned:
        atom = unassigned[0]
        where = f"{atom.name} of {atom.res_name} {chain.residue_labels[atom.res_seq - 1]}"
        raise StructureError("protonate", f"{settings.force_field} has no charge for {where}")

    atoms = molecule.atoms
    protonated = replace(
        chain,
        atom_names=np.array([atom.name for atom in atoms]),
        atom_residues=np.array([atom.res_seq - 1 for atom in atoms]),
        coordinates=np.round([atom.coords for atom in atoms], 3),
        charges=np.round([atom.ffcharge for atom in atoms], 4),
        radii=np.round([atom.radius for atom in atoms], 4),
    )
    expected = len(chain.atom_names) + ("OXT" not in chain.atom_names)
    if protonated.is_heavy.sum() != expected or not np.isfinite(protonated.coordinates).all():
        raise StructureError(
            "protonate", f"pdb2pqr kept {protonated.is_heavy.sum()} of {expected} heavy atoms"
        )
    return protonated
