"""One structure through every stage: clean, repair, protonate, surface, potential."""

import hashlib
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from surfdom.dataset.recipe import Recipe
from surfdom.datatypes.chain import Chain
from surfdom.datatypes.mesh import Mesh
from surfdom.datatypes.residues import ResidueRange
from surfdom.electrostatics.apbs import solve
from surfdom.electrostatics.multivalue import sample_with_multivalue
from surfdom.errors import ProgramError
from surfdom.formats.meshes import write_mesh
from surfdom.formats.pqr import write_pqr
from surfdom.structure.clean import clean
from surfdom.structure.protonate import protonate
from surfdom.structure.read import parse_entry, read_content
from surfdom.structure.repair import repair
from surfdom.surface.checks import check_surface
from surfdom.surface.edt import edt_surface
from surfdom.surface.edtsurf import edtsurf_surface
from surfdom.system.costs import Stopwatch
from surfdom.system.files import sha256, write_json

FAR = 500.0  # Å
OUTPUTS = ("status.json", "shape.ply", "electro.ply", "protonated.pqr")


@dataclass(frozen=True, eq=False)
class Prepared:
    """A surface and the protonated atoms behind it, both in the entry's own frame."""

    mesh: Mesh
    chain: Chain
    record: dict[str, Any]

    def save(self, folder: str | Path, ascii_ply: bool = False) -> None:
        """Write the meshes, the atoms and, last of all, `status.json`."""
        folder = Path(folder)
        _clear(folder)
        write_mesh(folder / "shape.ply", Mesh(self.mesh.vertices, self.mesh.faces), ascii_ply)
        if self.mesh.potential is not None:
            write_mesh(folder / "electro.ply", self.mesh, ascii_ply)
        write_pqr(folder / "protonated.pqr", self.chain)
        files = {name: sha256(folder / name) for name in OUTPUTS if (folder / name).exists()}
        write_json(folder / "status.json", {"status": "ok", **self.record, "files": files})


def save_failure(folder: Path, stage: str, reason: str) -> None:
    _clear(folder)
    write_json(folder / "status.json", {"status": "failed", "stage": stage, "reason": reason})


def prepare_chain(
    path: Path,
    chain_id: str | None,
    residues: ResidueRange | None,
    recipe: Recipe,
    time_limit_s: float,
    stopwatch: Stopwatch | None = None,
) -> Prepared:
    """Raises StructureError if the structure is bad data."""
    lap = (stopwatch or Stopwatch()).lap
    for program in recipe.programs:
        program.require()
    content = read_content(path)
    chain_id, cleaned, changes = clean(parse_entry(content), chain_id, residues, recipe.max_rebuilt_share)
    centre = _working_origin(cleaned.coordinates)
    lap("clean")
    repaired = repair(cleaned.shifted(-centre), recipe.max_rebuilt_share, time_limit_s)
    lap("repair")

    with tempfile.TemporaryDirectory(prefix="surfdom-") as name:
        scratch = Path(name)
        chain = protonate(repaired, recipe.protonation, scratch, time_limit_s)
        lap("protonate")
        if recipe.surface.engine == "edt":
            mesh, scale = edt_surface(chain, recipe.surface)
            measures = check_surface(mesh, chain.coordinates)
        else:
            mesh, scale = edtsurf_surface(chain, recipe.surface, scratch, time_limit_s)
            measures = check_surface(mesh, chain.coordinates[chain.is_heavy])
        lap("surface")
        potential, grid = _potential(chain, mesh, recipe, scratch, time_limit_s)
        lap("potential")

    record = {
        "chain": chain_id,
        "residues": len(chain.residue_names),
        "heavy_atoms": int(chain.is_heavy.sum()),
        "atoms": len(chain.atom_names),
        "rebuilt_atoms": len(repaired.atom_names) - len(cleaned.atom_names),
        **asdict(changes),
        "net_charge": round(chain.net_charge),
        **asdict(measures),
        "grid_scale": round(scale, 3),
        **grid,
        "file_sha256": hashlib.sha256(content).hexdigest(),
        "atoms_sha256": hashlib.sha256(cleaned.pdb_text().encode()).hexdigest(),
    }
    in_place = Mesh((mesh.vertices + centre).astype(np.float32), mesh.faces, potential)
    return Prepared(in_place, chain.shifted(centre), record)


def _working_origin(coordinates: np.ndarray) -> np.ndarray:
    """Programs misread far coordinates, so those are moved to the origin and back.

    Others stay put: how pdb2pqr turns a methyl group depends on rounding, and so on the frame.
    """
    if np.abs(coordinates).max() < FAR:
        return np.zeros(3)
    return np.round((coordinates.min(axis=0) + coordinates.max(axis=0)) / 2)


def _potential(
    chain: Chain, mesh: Mesh, recipe: Recipe, scratch: Path, time_limit_s: float
) -> tuple[np.ndarray | None, Mapping[str, Any]]:
    settings = recipe.electrostatics
    if settings is None:
        return None, {}
    points = mesh.vertices.astype(float)
    if settings.sampling_offset:
        points += settings.sampling_offset * mesh.vertex_normals
    solved, box = solve(chain, points, settings, scratch, time_limit_s)
    if settings.sampler == "grid":
        values = solved.sample(points)
    else:
        values = sample_with_multivalue(solved, points, time_limit_s)
    if not np.isfinite(values).all():
        raise ProgramError("APBS's potential is not finite at every vertex")
    return values.astype(np.float32), {
        "apbs_spacing": round(float(box.spacing.max()), 3),
        "apbs_coarsened": box.is_coarsened,
    }


def _clear(folder: Path) -> None:
    for name in OUTPUTS:
        (folder / name).unlink(missing_ok=True)
