"""Accepting a mesh that a user brings."""

from pathlib import Path

import numpy as np

from surfdom.datatypes.mesh import Mesh
from surfdom.errors import InputError
from surfdom.formats import meshlab
from surfdom.formats.meshes import read_mesh
from surfdom.surface.topology import is_closed_and_oriented

MIN_VOLUME = 250.0  # Å³, a tripeptide. In nm, a protein of 2,000 residues encloses less.
MAX_EXTENT = 1000.0
MAX_VOLUME = 5e6  # Å³, more than a ribosome
MAX_BOX = 1e8  # Å³; methods lay a 1 Å grid over it


def read_surface(path: Path) -> Mesh:
    return usable_surface(read_mesh(path), path)


def usable_surface(mesh: Mesh, name: object) -> Mesh:
    """Accept a closed mesh in Å from any source, and turn its faces outward."""
    if len(mesh.faces) == 0:
        kind = "a point cloud" if len(mesh.vertices) else "empty"
        raise InputError(f"{name}: it has no faces ({kind}); a closed triangle mesh is needed")
    if not all(np.isfinite(values).all() for values in (mesh.vertices, mesh.potential) if values is not None):
        raise InputError(f"{name}: some coordinates or potentials are not finite numbers")
    mesh = mesh.with_faces(np.ones(len(mesh.faces), bool))
    if not is_closed_and_oriented(mesh):
        mesh = _mended(name, mesh)
    if mesh.volume < 0:
        mesh = mesh.flipped()
    extent = float(np.ptp(mesh.vertices, axis=0).max())
    if not MIN_VOLUME <= mesh.volume <= MAX_VOLUME or extent > MAX_EXTENT:
        raise InputError(
            f"{name}: it is {extent:.3g} units across and encloses {mesh.volume:.3g}, which is no protein "
            f"in Å ({MIN_VOLUME:g} to {MAX_VOLUME:,.0f} Å³, at most {MAX_EXTENT:g} Å across); rescale it to Å"
        )
    if np.ptp(mesh.vertices, axis=0).prod() > MAX_BOX:
        raise InputError(f"{name}: its bounding box passes the limit of {MAX_BOX:,.0f} Å³")
    return mesh


def _mended(name: object, mesh: Mesh) -> Mesh:
    """Join repeated vertices and make the faces agree, which many exporters leave undone."""
    mesh_set = meshlab.to_mesh_set(mesh)
    mesh_set.meshing_remove_duplicate_vertices()
    mesh_set.meshing_remove_duplicate_faces()
    topology = mesh_set.get_topological_measures()
    if topology["boundary_edges"]:
        raise InputError(
            f"{name}: the mesh is open ({topology['boundary_edges']} border edges); close its holes"
        )
    if not topology["non_two_manifold_edges"]:
        meshlab.orient_coherently(mesh_set)
    mesh = meshlab.from_mesh_set(mesh_set, mesh.potential is not None)
    if not is_closed_and_oriented(mesh):
        raise InputError(f"{name}: the faces cannot all be turned outward, so the mesh has no inside")
    return mesh
