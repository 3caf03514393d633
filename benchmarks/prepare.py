"""`surfdom prepare` against the tools run by hand, and `edt` against EDTSurf. About five minutes.

Usage: prepare.py STRUCTURES BY_HAND [ENTRY:CHAIN...]
BY_HAND is a script that takes a file, a chain and a folder, and runs each tool at its defaults.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import SURFDOM, cost_of, structure_file
from pdb2pqr.inputgen import Input
from pdb2pqr.psize import Psize

from surfdom.config.layers import preparation_settings
from surfdom.electrostatics.apbs import APBS
from surfdom.electrostatics.grid import PotentialMap
from surfdom.formats.meshes import read_mesh
from surfdom.formats.pqr import read_pqr
from surfdom.surface.edt import edt_surface
from surfdom.surface.edtsurf import EDTSURF
from surfdom.surface.settings import SurfaceSettings

CHAINS = ["1cka:A", "1g9o:A", "1e6i:A", "1eqf:A", "1fmk:A", "1yvl:A"]


def potential_error(folder: Path) -> float:
    """The RMS difference, at our vertices, from APBS on pdb2pqr's default input."""
    size = Psize()
    size.run_psize(str(folder / "protonated.pqr"))
    text = str(Input("protonated.pqr", size, "mg-auto", 0, potdx=True))
    (folder / "default.in").write_text(text.replace("write pot dx ", "write pot dxbin "))
    subprocess.run([APBS.require(), "default.in"], cwd=folder, check=True, capture_output=True)
    mesh = read_mesh(folder / "electro.ply")
    reference = PotentialMap.read(next(folder.glob("*.dxbin"))).sample(mesh.vertices)
    return float(np.sqrt(np.mean((mesh.potential - reference) ** 2)))


def surface_costs(folder: Path) -> tuple[float, float]:
    chain = read_pqr(folder / "protonated.pqr")
    settings = SurfaceSettings(**preparation_settings([], {})["surface"])
    started = time.process_time()
    edt_surface(chain, settings)
    ours = time.process_time() - started
    (folder / "atoms.pdb").write_text(chain.pdb_text())
    command = ["sh", "-c", '"$0" -i atoms.pdb -o surface -t 1 -h 2; test -s surface.ply', EDTSURF.require()]
    return ours, cost_of(command, cwd=folder).cpu_s


def measure(name: str, scratch: Path) -> dict[str, object]:
    entry, chain = name.split(":")
    file = structure_file(Path(sys.argv[1]), entry)
    by_hand = cost_of([sys.argv[2], file, chain, scratch / "by-hand"])
    ours = cost_of([*SURFDOM, "prepare", file, "--chain", chain, "--out", scratch])
    edt, edtsurf = surface_costs(scratch)
    return {
        "chain": name,
        "residues": json.loads((scratch / "status.json").read_text())["residues"],
        "by_hand_s": by_hand.cpu_s,
        "surfdom_s": ours.cpu_s,
        "by_hand_mb": by_hand.memory_mb,
        "surfdom_mb": ours.memory_mb,
        "edtsurf_s": edtsurf,
        "edt_s": edt,
        "potential_rms": potential_error(scratch),
    }


def main() -> None:
    rows = []
    for name in sys.argv[3:] or CHAINS:
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(measure(name, Path(scratch)))
    table = pd.DataFrame(rows)
    print(table.round(3).to_string(index=False))
    print(f"surfdom / by hand, CPU: {table['surfdom_s'].sum() / table['by_hand_s'].sum():.2f}")
    print(f"edt / EDTSurf, CPU: {table['edt_s'].sum() / table['edtsurf_s'].sum():.2f}")


if __name__ == "__main__":
    main()
