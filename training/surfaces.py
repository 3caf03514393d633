"""Make the surfaces to train on. Usage: surfaces.py STRUCTURES WORK

STRUCTURES is a folder with each domain of resources/scope/training.tsv, as its PDB entry, or cut out and
named by its `sid`. Fragments and made-up complexes cover the other sizes that users bring.
"""

import sys
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from surfdom import api
from surfdom.config.layers import preparation_settings
from surfdom.datatypes.chain import Chain
from surfdom.errors import InputError, StructureError
from surfdom.formats.tables import read_tsv
from surfdom.methods.base import Description
from surfdom.methods.fit.packing import field_of
from surfdom.preparation.quick import MAX_SCALE, quick_surface
from surfdom.structure.choosing import Part
from surfdom.structure.clean import CleaningSettings, clean
from surfdom.structure.hydrogens import with_ideal_hydrogens
from surfdom.structure.read import parse_entry, read_content
from surfdom.structure.repair import repair
from surfdom.structure.sources import files_on_disk
from surfdom.surface.edt import edt_surface
from surfdom.surface.settings import SurfaceSettings
from surfdom.system.install import RESOURCES

FRAGMENTS, SMALL_COMPLEXES, LARGE_COMPLEXES, CHARGED_FAMILIES = 320, 300, 60, 70


def domains() -> pd.DataFrame:
    """About a quarter of the folds are held out: nothing is fitted on them."""
    rows = read_tsv(RESOURCES / "scope/training.tsv").set_index("sid")
    family = rows["scope_family"].where(~rows["scope_family"].str.endswith(".0"), rows.index.to_series())
    return rows.assign(family=family, held_out=[zlib.crc32(fold.encode()) % 4 == 0 for fold in rows["fold"]])


def plan() -> pd.DataFrame:
    """Each surface's kind and its domains, by its name. All of a complex is held out, or none of it."""
    rows, rng = domains(), np.random.default_rng(0)
    related = rows[rows.duplicated("family", keep=False)]
    planned = {sid: ("domain", [sid]) for sid in rows.index}
    planned |= {f"{sid}-fragment": ("fragment", [sid]) for sid in rng.choice(rows.index, FRAGMENTS, False)}
    sizes = np.r_[rng.choice([2, 2, 3], SMALL_COMPLEXES), np.geomspace(4, 22, LARGE_COMPLEXES).astype(int)]
    for sid, size in zip(rng.choice(related.index, len(sizes), False), sizes, strict=True):
        others = rows[(rows["held_out"] == rows["held_out"][sid]) & (rows["fold"] != rows["fold"][sid])]
        planned[f"{sid}-complex"] = ("complex", [sid, *rng.choice(others.index, size - 1)])
    for family in rng.choice(related["family"].unique(), CHARGED_FAMILIES, False):
        planned |= {
            f"{sid}-charged": ("charged", [sid]) for sid in related.index[related["family"] == family][:2]
        }
    table = pd.DataFrame(planned.values(), list(planned), ["kind", "domains"])
    return table.join(
        rows[["family", "label", "fold", "held_out"]].loc[table["domains"].str[0]].set_axis(table.index)
    )


def file_of(work: Path, name: str) -> Path:
    return work / "surfaces" / f"{name}.npz"


def load(work: Path, name: str) -> Description:
    """As `fit` packs a surface, but for its backbone, and with `alpha_carbons` in the field's voxels."""
    return dict(np.load(file_of(work, name)))


def _source(structures: Path, row: pd.Series) -> tuple[Path, Part]:
    for file in files_on_disk([str(structures)], row.name):
        return file, Part()
    return files_on_disk([str(structures)], row["pdb_id"])[0], Part(row["chain"], row["ranges"] or None)


def _quick(file: Path, part: Part) -> tuple:
    return quick_surface(parse_entry(read_content(file)), part, preparation_settings([], {}))


def _atoms(file: Path, part: Part) -> Chain:
    return repair(clean(parse_entry(read_content(file)), part, CleaningSettings())[1], 0.3)


def _docked(chains: list[Chain], rng: np.random.Generator) -> Chain:
    """Each comes in from a random side until a sixth of it, or of the rest, is buried."""
    whole = chains[0]
    for chain in chains[1:]:
        tree, direction = KDTree(whole.coordinates), Rotation.random(rng=rng).apply([1, 0, 0])
        points = Rotation.random(rng=rng).apply(chain.coordinates - chain.coordinates.mean(axis=0))
        points, wanted = points + whole.coordinates.mean(axis=0), min(len(points), tree.n) / 6 / 8
        for distance in range(int(np.ptp(whole.coordinates, axis=0).max()) + 40, 0, -1):
            if (
                np.isfinite(tree.query(points[::8] + distance * direction, distance_upper_bound=4)[0]).sum()
                > wanted
            ):
                break
        whole = replace(
            whole,
            residue_names=whole.residue_names + chain.residue_names,
            atom_names=np.r_[whole.atom_names, chain.atom_names],
            atom_residues=np.r_[whole.atom_residues, chain.atom_residues + len(whole.residue_names)],
            coordinates=np.r_[whole.coordinates, points + distance * direction],
        )
    return whole


def _make(out: Path, kind: str, sources: list[tuple[Path, Part]]) -> None:
    rng, (file, part) = np.random.default_rng(zlib.crc32(out.name.encode())), sources[0]
    try:
        if kind == "charged":
            prepared = api.prepare(file, part.chain, part.residues)
            mesh, chain = prepared.mesh, prepared.chain
        elif kind == "complex":
            chain = _docked([with_ideal_hydrogens(_atoms(*source)) for source in sources], rng)
            settings = SurfaceSettings(**preparation_settings([], {})["surface"])
            scale = min(settings.scale_for(np.ptp(chain.coordinates, axis=0)), MAX_SCALE)
            mesh = edt_surface(chain, replace(settings, scale=scale))[0]
        else:
            mesh, chain = _quick(file, part)
        if kind == "fragment":
            labels = chain.residue_labels[: len(chain.sequence)]
            length = min(int(np.exp(rng.uniform(np.log(24), np.log(70)))), len(labels) - 1)
            start = rng.integers(len(labels) - length)
            mesh, chain = _quick(
                file, replace(part, residues=f"{labels[start]}-{labels[start + length - 1]}")
            )
    except (InputError, StructureError) as error:
        print(f"left out {out.stem}: {error}")
        return
    grid, arrays = field_of(mesh)
    np.savez(out, **arrays, alpha_carbons=grid.coordinates(chain.alpha_carbons).astype(np.float32))


def main(structures: Path, work: Path) -> None:
    (work / "surfaces").mkdir(parents=True, exist_ok=True)
    rows = domains()
    Parallel(-1)(
        delayed(_make)(file_of(work, name), kind, [_source(structures, rows.loc[sid]) for sid in sids])
        for name, kind, sids in plan()[["kind", "domains"]].itertuples()
        if not file_of(work, name).exists()
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
