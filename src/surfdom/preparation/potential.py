"""The fourth stage: the electrostatic potential at each vertex."""

from typing import Any

import numpy as np

from surfdom.electrostatics.apbs import solve
from surfdom.electrostatics.multivalue import sample_with_multivalue
from surfdom.electrostatics.settings import ElectrostaticsSettings
from surfdom.errors import ProgramError
from surfdom.preparation.product import Atoms, Potential, Surface
from surfdom.system.files import scratch_folder


def run(atoms: Atoms, surface: Surface, time_limit_s: float, **given: Any) -> Potential:
    settings, points = ElectrostaticsSettings(**given), surface.mesh.vertices.astype(float)
    if settings.sampling_offset:
        points += settings.sampling_offset * surface.mesh.vertex_normals
    with scratch_folder() as scratch:
        solved, box = solve(atoms.chain, points, settings, scratch, time_limit_s)
        if settings.sampler == "grid":
            values = solved.sample(points)
        else:
            values = sample_with_multivalue(solved, points, time_limit_s)
    if not np.isfinite(values).all():
        raise ProgramError("APBS's potential is not finite at every vertex")
    record = {"apbs_spacing": round(float(box.spacing.max()), 3), "apbs_coarsened": box.is_coarsened}
    return Potential(values.astype(np.float32), record)
