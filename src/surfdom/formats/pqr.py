"""Protonated atoms with their charges and radii, as PQR."""

from pathlib import Path

import numpy as np

from surfdom.datatypes.chain import Chain, padded_name
from surfdom.errors import InputError
from surfdom.system.files import read_text, write_text


def write_pqr(path: Path, chain: Chain) -> None:
    write_text(path, pqr_text(chain))


def pqr_text(chain: Chain) -> str:
    """PQR whose fields never touch, with the author's residue numbers, and chain ids only for several."""
    assert chain.charges is not None
    assert chain.radii is not None
    lines = []
    for index, (name, residue, (x, y, z)) in enumerate(chain.atoms()):
        label = chain.residue_labels[residue]
        label += " " if label[-1].isdigit() else ""
        label = f"{chain.residue_chains[residue] or '_'} {label}" if chain.residue_chains else label
        lines.append(
            f"ATOM  {index + 1:5d} {padded_name(name)} {chain.residue_names[residue]:>3}  {label:>5}   "
            f" {x:7.3f} {y:7.3f} {z:7.3f} {chain.charges[index]:7.4f} {chain.radii[index]:6.4f}\n"
        )
    return "".join(lines) + "TER\nEND\n"


def read_pqr(path: Path, alpha_carbons_only: bool = False) -> Chain:
    """Read a PQR file with separated fields."""
    wanted = " CA " if alpha_carbons_only else ""
    rows = [
        line.split() for line in read_text(path).splitlines() if wanted in line and line.startswith("ATOM")
    ]
    if not rows or {len(row) for row in rows} not in ({10}, {11}):
        raise InputError(f"{path}: not a PQR file as surfdom writes it")
    fields = np.array(rows)
    starts = np.r_[True, (fields[1:, 3:-5] != fields[:-1, 3:-5]).any(axis=1)]
    numbers = fields[:, -5:].astype(float)
    return Chain(
        residue_names=tuple(fields[starts, 3].tolist()),
        residue_labels=tuple(fields[starts, -6].tolist()),
        atom_names=fields[:, 2],
        atom_residues=np.cumsum(starts) - 1,
        coordinates=numbers[:, :3],
        charges=numbers[:, 3],
        radii=numbers[:, 4],
        residue_chains=tuple(fields[starts, 4:-6].ravel().tolist()),
    )
