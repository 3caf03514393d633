"""Solving the linearised Poisson-Boltzmann equation with APBS."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from surfdom.datatypes.chain import Chain
from surfdom.electrostatics.grid import PotentialMap
from surfdom.electrostatics.settings import Box, ElectrostaticsSettings
from surfdom.errors import ProgramError
from surfdom.formats.pqr import write_pqr
from surfdom.system.programs import Program, last_line

APBS = Program("apbs", "install conda-forge's or Debian's package apbs", version_pattern=r"APBS (\d[\w.]*)")
_ION_RADIUS = 2.0


def solve(
    chain: Chain, samples: np.ndarray, settings: ElectrostaticsSettings, scratch: Path, time_limit_s: float
) -> tuple[PotentialMap, Box]:
    """A map that covers the sample points, which must enclose the atoms."""
    assert chain.radii is not None
    low, high = (
        (chain.coordinates - chain.radii[:, None]).min(0),
        (chain.coordinates + chain.radii[:, None]).max(0),
    )
    box = settings.box_for(high - low, 2 * np.abs(samples - (low + high) / 2).max(axis=0))
    plain_numbers = tuple(str(number + 1) for number in range(len(chain.residue_labels)))
    write_pqr(scratch / "atoms.pqr", replace(chain, residue_labels=plain_numbers, residue_chains=()))
    (scratch / "apbs.in").write_text(_input(box, settings))
    output = APBS.run(["apbs.in"], scratch, time_limit_s)

    atoms, charge = re.search(r"(\d+) atoms", output), re.search(r"Net charge (\S+) e", output)
    maps = sorted(scratch.glob("potential*.dxbin"))  # some builds add "-PE0" to the name
    if not (atoms and charge and maps):
        raise ProgramError(f"APBS wrote no potential map: {last_line(output)}")
    if int(atoms[1]) != len(chain.atom_names) or not np.isclose(
        float(charge[1]), chain.net_charge, 0.01, 0.01
    ):
        raise ProgramError(
            f"APBS read {atoms[1]} atoms of net charge {charge[1]}, "
            f"not {len(chain.atom_names)} of {chain.net_charge:.2f}"
        )
    return PotentialMap.read(maps[0]), box


def _input(box: Box, settings: ElectrostaticsSettings) -> str:
    """pdb2pqr's default physics, on smaller grids and without the energy."""
    ions = "".join(
        f"  ion charge {sign}1 conc {settings.ionic_strength} radius {_ION_RADIUS}\n"
        for sign in ("+-" if settings.ionic_strength else "")
    )

    def calculation(points: np.ndarray, lengths: np.ndarray, particular: str) -> str:
        return (
            f"elec\n  mg-manual\n  dime {' '.join(map(str, points))}\n"
            f"  glen {' '.join(f'{length:.6f}' for length in lengths)}\n"
            f"  gcent mol 1\n  mol 1\n  lpbe\n{ions}"
            f"  pdie {settings.protein_dielectric}\n  sdie {settings.solvent_dielectric}\n"
            "  srfm smol\n  chgm spl2\n  sdens 10.0\n  srad 1.4\n  swin 0.3\n  temp 298.15\n"
            f"  etol 1e-3\n  calcenergy no\n  calcforce no\n  {particular}\nend\n"
        )

    return (
        "read\n  mol pqr atoms.pqr\nend\n"
        + calculation(box.coarse_points, box.coarse_lengths, "bcfl sdh")
        + calculation(box.points, box.lengths, "bcfl focus\n  write pot dxbin potential")
        + "quit\n"
    )
