"""`surfdom prepare` against the tools run by hand, and `edt` against EDTSurf. About five minutes."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import SHARED, SURFDOM, corpus_file, cost_of
from pdb2pqr.inputgen import Input
from pdb2pqr.psize import Psize

from surfdom.config.layers import preparation_settings
from surfdom.dataset.recipe import Recipe
from surfdom.electrostatics.apbs import APBS
from surfdom.electrostatics.grid import PotentialMap
from surfdom.formats.meshes import read_mesh
from surfdom.formats.pqr import read_pqr
from surfdom.surface.edt import edt_surface
from surfdom.surface.edtsurf import EDTSURF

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
    settings = Recipe.from_config(preparation_settings([], {})).surface
    started = time.process_time()
    edt_surface(chain, settings)
    ours = time.process_time() - started
    (folder / "atoms.pdb").write_text(chain.pdb_text())
    command = ["sh", "-c", '"$0" -i atoms.pdb -o surface -t 1 -h 2; test -s surface.ply', EDTSURF.require()]
    return ours, cost_of(command, cwd=folder).cpu_s


def measure(name: str, scratch: Path) -> dict[str, object]:
    entry, chain = name.split(":")
    by_hand = cost_of([SHARED / "tools/by-hand", corpus_file(entry), chain, scratch / "by-hand"])
    ours = cost_of([*SURFDOM, "prepare", corpus_file(entry), "--chain", chain, "--out", scratch])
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
    for name in sys.argv[1:] or CHAINS:
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(measure(name, Path(scratch)))
    table = pd.DataFrame(rows)
    print(table.round(3).to_string(index=False))
    print(f"surfdom / by hand, CPU: {table['surfdom_s'].sum() / table['by_hand_s'].sum():.2f}")
    print(f"edt / EDTSurf, CPU: {table['edt_s'].sum() / table['edtsurf_s'].sum():.2f}")


if __name__ == "__main__":
    main()
