"""What the pages share: their templates, and light meshes for the 3D view."""

import base64
from collections.abc import Callable
from typing import Any

import jinja2
import numpy as np
from scipy.spatial import KDTree

from surfdom import __version__
from surfdom.datatypes.mesh import Mesh
from surfdom.formats import meshlab

POTENTIAL_RANGE = 10.0  # kT/e


def render(template: str, **content: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("surfdom.report"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return environment.get_template(template).render(version=__version__, **content)


def packed_mesh(
    mesh: Mesh, centre: np.ndarray, faces: int, match_of: Callable[[Mesh], np.ndarray] | None = None
) -> dict[str, Any]:
    """As `viewer.js` reads it: about 13 bytes a face."""
    light = meshlab.decimate(meshlab.cluster(mesh, np.sqrt(1.2 * mesh.area / faces)), faces)
    step = float(np.abs(light.vertices - centre).max()) / 32_000
    arrays = {
        "vertices": np.rint((light.vertices - centre) / step).astype("<i2"),
        "faces": light.faces.astype("<u2"),
    }
    if mesh.potential is not None:
        stride = 1 + len(mesh.vertices) // 50_000
        nearest = KDTree(mesh.vertices[::stride]).query(light.vertices, 3)[1]
        potential = np.clip(mesh.potential[::stride][nearest].mean(axis=1) / POTENTIAL_RANGE, -1, 1)
        arrays["potential"] = np.rint(127 * potential).astype(np.int8)
    if match_of is not None:
        arrays["match"] = np.rint(127 * match_of(light)).astype(np.int8)
    return {
        "step": step,
        **{name: base64.b64encode(array.tobytes()).decode() for name, array in arrays.items()},
    }
