"""The solvent-excluded surface by distance transform (Xu and Zhang, PLoS ONE 4:e8140, 2009)."""

import math

import numpy as np
from skimage.measure import marching_cubes

from surfdom.datatypes.chain import Chain
from surfdom.datatypes.mesh import Mesh
from surfdom.errors import StructureError
from surfdom.surface import voxels
from surfdom.surface.settings import SurfaceSettings

MAX_VOXELS = 600e6
_RADII = {"CA": 1.90, "C": 1.88}
_ELEMENT_RADII = {"C": 1.96, "N": 1.63, "O": 1.48, "S": 1.78, "P": 1.87, "H": 1.20}
_ION_RADIUS = 1.4
_EMPTY_RIM = 2  # voxels, so that no ball touches the grid's wall


def edt_surface(chain: Chain, settings: SurfaceSettings) -> tuple[Mesh, float]:
    """The outer surface of every piece of the chain, and the voxels per Å that were used."""
    extent = np.ptp(chain.coordinates, axis=0)
    if settings.voxels_for(extent) > MAX_VOXELS:
        raise StructureError(
            "surface", f"the grid would pass the limit of {MAX_VOXELS / 1e6:.0f} million voxels"
        )
    scale = settings.scale_for(extent)
    origin = chain.coordinates.min(axis=0) - settings.padding - _EMPTY_RIM / scale
    centres = np.floor((chain.coordinates - origin) * scale + 0.5).astype(int)
    shape = np.ceil((extent + 2 * settings.padding) * scale).astype(int) + 2 * _EMPTY_RIM + 1
    radii = np.array([_RADII.get(name) or _ELEMENT_RADII.get(name[0], 1.80) for name in chain.atom_names])
    radii[chain.is_ion] = _ION_RADIUS

    solid = excluded_solid(tuple(shape), centres, radii * scale, settings.probe_radius * scale, scale)
    mesh = _smoothed(_contour(voxels.without_cavities(solid)))
    return Mesh((mesh.vertices / scale + origin).astype(np.float32), mesh.faces), scale


def excluded_solid(
    shape: tuple[int, ...], centres: np.ndarray, radii: np.ndarray, probe: float, scale: float
) -> np.ndarray:
    """The voxels that the probe cannot reach. Lengths are in voxels.

    Only distances below the probe radius matter, so the transform reduces to one dilation of the boundary.
    """
    accessible = voxels.balls(shape, centres, radii + probe + 0.5)
    boundary = accessible & voxels.dilate(~accessible, squared_radius=3)
    depth = probe - 0.5 / (scale - 0.4)
    if depth > 0:
        accessible &= ~voxels.dilate(boundary, squared_radius=math.ceil(depth**2) - 1)
    return accessible | voxels.balls(shape, centres, radii + 0.5)


def _contour(solid: np.ndarray) -> Mesh:
    # At exactly 0.5 every ambiguous cube is a tie, which can leave holes. Just below it, solid voxels that
    # share an edge are always joined, as filling the cavities assumed. Rounding puts the vertices back.
    vertices, faces, _, _ = marching_cubes(solid, 0.499, mask=voxels.mixed_cubes(solid))
    on_edge = (vertices == np.round(vertices)).sum(axis=1) == 2
    vertices[on_edge] = np.round(2 * vertices[on_edge]) / 2
    return Mesh(vertices, faces.astype(np.int32)).flipped()


def _smoothed(mesh: Mesh) -> Mesh:
    """One Laplacian step: each vertex moves to the mean of itself and its neighbours."""
    here, there = mesh.faces.ravel(), np.roll(mesh.faces, 1, axis=1).ravel()
    sums = np.column_stack([np.bincount(here, axis[there]) for axis in mesh.vertices.T])
    return Mesh((sums + mesh.vertices) / (np.bincount(here)[:, None] + 1), mesh.faces)
