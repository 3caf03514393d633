"""The one place that imports PyMeshLab."""

import ctypes
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from surfdom.common.errors import InputError, ProgramError
from surfdom.common.mesh import Mesh


@cache
def library() -> Any:
    # Left alone, PyMeshLab loads the system's libstdc++, which breaks SciPy and PyTorch in a conda
    # environment, and cannot find that environment's OpenGL.
    for name in ("libstdc++.so.6", "libGL.so.1", "libOpenGL.so.0"):
        path = Path(sys.prefix, "lib", name)
        if path.exists():
            ctypes.CDLL(str(path), ctypes.RTLD_GLOBAL)
    try:
        ctypes.CDLL("libOpenGL.so.0")
        import pymeshlab
    except (ImportError, OSError) as error:
        raise ProgramError(
            f"PyMeshLab cannot load ({error}); install Debian's libgl1 and libopengl0, "
            "or conda-forge's libgl and libopengl"
        ) from None
    return pymeshlab


def to_mesh_set(mesh: Mesh) -> Any:
    scalars = {} if mesh.potential is None else {"v_scalar_array": mesh.potential.astype(np.float64)}
    mesh_set = library().MeshSet()
    mesh_set.add_mesh(
        library().Mesh(mesh.vertices.astype(np.float64), mesh.faces.astype(np.int32), **scalars)
    )
    return mesh_set


def from_mesh_set(mesh_set: Any, with_potential: bool) -> Mesh:
    current = mesh_set.current_mesh()
    current.compact()
    return Mesh(
        np.ascontiguousarray(current.vertex_matrix(), np.float32),
        np.ascontiguousarray(current.face_matrix(), np.int32),
        np.array(current.vertex_scalar_array(), np.float32) if with_potential else None,
    )


def load(path: Path, with_potential: bool) -> Mesh:
    mesh_set = library().MeshSet()
    try:
        mesh_set.load_new_mesh(str(path.absolute()))
    except library().PyMeshLabException as error:
        cause = str(error).strip().splitlines()[-1].removeprefix("Error details: ")
        raise InputError(f"{path}: not a readable mesh ({cause})") from None
    return from_mesh_set(mesh_set, with_potential)


def topology(mesh: Mesh) -> dict[str, Any]:
    return dict(to_mesh_set(mesh).get_topological_measures())


def cluster(mesh: Mesh, cell: float) -> Mesh:
    """Merge the vertices in each cell of a grid: quick, but it drops the potential and ignores topology."""
    mesh_set = to_mesh_set(mesh)
    length = getattr(library(), "PureValue", None) or library().AbsoluteValue  # renamed in 2023.12
    mesh_set.meshing_decimation_clustering(threshold=length(float(cell)))
    return from_mesh_set(mesh_set, with_potential=False)


def decimate(mesh: Mesh, faces: int) -> Mesh:
    """Reduce to about `faces` triangles, keeping the topology and the potential."""
    if len(mesh.faces) <= faces:
        return mesh
    mesh_set = to_mesh_set(mesh)
    mesh_set.meshing_decimation_quadric_edge_collapse(
        targetfacenum=faces, preservetopology=True, preservenormal=True, planarquadric=True
    )
    return from_mesh_set(mesh_set, mesh.potential is not None)
