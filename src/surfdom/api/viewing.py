"""A mesh with its potential as colours, for viewers that cannot colour by a vertex property."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from surfdom.dataset.guarding import check_outputs
from surfdom.formats import ply
from surfdom.formats.meshes import mesh_files, read_mesh
from surfdom.system.files import write_bytes

_NEGATIVE, _NEUTRAL, _POSITIVE = (220, 30, 30), (255, 255, 255), (30, 60, 220)


def export_coloured(file: Path, out: Path, limit: float) -> None:
    """Red at -`limit`, white at 0 and blue at `limit`. A mesh without a potential is white."""
    check_outputs([out], mesh_files(file))
    mesh = read_mesh(file)
    potential = np.zeros(len(mesh.vertices)) if mesh.potential is None else mesh.potential
    channels = zip(_NEGATIVE, _NEUTRAL, _POSITIVE, strict=True)
    colours = np.rint(
        np.column_stack([np.interp(potential, [-limit, 0, limit], steps) for steps in channels])
    )
    comment = f"red to blue is {-limit:g} to {limit:g} kT/e"
    write_bytes(out, ply.encode_coloured(replace(mesh, potential=potential), colours, comment))
