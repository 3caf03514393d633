"""The one place that imports PyMeshLab.

Meshes go in and out as files, because the releases that run on an older glibc crash on NumPy 2's arrays.
"""

import ctypes
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from surfdom.datatypes.mesh import Mesh
from surfdom.errors import ProgramError
from surfdom.formats import ply
from surfdom.system.files import write_bytes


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
    mesh_set = library().MeshSet()
    with tempfile.TemporaryDirectory(prefix="surfdom-") as scratch:
        write_bytes(Path(scratch, "mesh.ply"), ply.encode(mesh))
        mesh_set.load_new_mesh(f"{scratch}/mesh.ply")
    return mesh_set


def from_mesh_set(mesh_set: Any, with_potential: bool) -> Mesh:
    extras = ("vertex_color", "vertex_normal", "vertex_coord", "vertex_radius", "face_color", "face_quality")
    left_out = {
        f"save_{name}": False
        for name in (*extras, "wedge_texcoord", "wedge_color", "wedge_normal", "textures")
    }
    with tempfile.TemporaryDirectory(prefix="surfdom-") as scratch:
        mesh_set.save_current_mesh(f"{scratch}/mesh.ply", save_vertex_quality=with_potential, **left_out)
        mesh = ply.decode(Path(scratch, "mesh.ply").read_bytes())
    if mesh is None:
        raise ProgramError("PyMeshLab wrote a mesh in a layout that surfdom does not know")
    return mesh


def cluster(mesh: Mesh, cell: float) -> Mesh:
    """Merge the vertices in each cell of a grid: quick, but it drops the potential and ignores topology."""
    mesh_set = to_mesh_set(mesh)
    mesh_set.meshing_decimation_clustering(threshold=_length(cell))
    return from_mesh_set(mesh_set, with_potential=False)


def remesh_evenly(mesh: Mesh, edge: float) -> Mesh:
    """With edges of about that length. It keeps the topology, and drops the potential."""
    mesh_set = to_mesh_set(mesh)
    mesh_set.meshing_isotropic_explicit_remeshing(
        iterations=4, targetlen=_length(edge), featuredeg=180, checksurfdist=False
    )
    return from_mesh_set(mesh_set, with_potential=False)


def _length(value: float) -> Any:
    return (getattr(library(), "PureValue", None) or library().AbsoluteValue)(
        float(value)
    )  # renamed in 2023.12


def decimate(mesh: Mesh, faces: int) -> Mesh:
    """Reduce to about `faces` triangles, keeping the topology and the potential."""
    if len(mesh.faces) <= faces:
        return mesh
    mesh_set = to_mesh_set(mesh)
    mesh_set.meshing_decimation_quadric_edge_collapse(
        targetfacenum=faces, preservetopology=True, preservenormal=True, planarquadric=True
    )
    return from_mesh_set(mesh_set, mesh.potential is not None)
