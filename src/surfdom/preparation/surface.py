"""The third stage: a closed mesh around the protonated atoms."""

from dataclasses import asdict
from typing import Any

from surfdom.preparation.product import Atoms, Surface
from surfdom.surface.checks import check_surface
from surfdom.surface.edt import edt_surface
from surfdom.surface.edtsurf import edtsurf_surface
from surfdom.surface.settings import SurfaceSettings
from surfdom.system.files import scratch_folder


def run(atoms: Atoms, time_limit_s: float, **given: Any) -> Surface:
    chain, settings = atoms.chain, SurfaceSettings(**given)
    if settings.engine == "edt":
        mesh, scale = edt_surface(chain, settings)
        measures = check_surface(mesh, chain.coordinates)
    else:
        with scratch_folder() as scratch:
            mesh, scale = edtsurf_surface(chain, settings, scratch, time_limit_s)
        measures = check_surface(mesh, chain.coordinates[chain.is_heavy])
    return Surface(mesh, {**asdict(measures), "grid_scale": round(scale, 3)})
