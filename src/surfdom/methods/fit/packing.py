"""What `fit` keeps of a mesh, in a cache or an index: its distance field and its likely backbone."""

import numpy as np

from surfdom.datatypes.mesh import Mesh
from surfdom.methods.base import Description
from surfdom.methods.field import Grid
from surfdom.methods.fit import backbone
from surfdom.methods.fit.grids import DISTANCE_STEP, blurred, quantised, sample
from surfdom.methods.fit.voxels import SPACING, Voxels

COARSE_BLUR, DEPTH_BLUR, POTENTIAL_BLUR = 2.0, 2.5, 2.0  # Å
POTENTIAL_CLIP = 5.0  # kT/e
CENTRE_SPACING = 3  # Å
FIELD_STEP = 0.06  # Å for one unit, so that the band of surface points ends between two values
DEPTH_STEP, BACKBONE_STEP = 0.25, 0.03
EVERY_OTHER = (slice(None, None, SPACING),) * 3


def packed(mesh: Mesh) -> Description:
    """`sketch` is the blurred field at every other voxel, which is all that the prefilter reads."""
    return with_backbone(field_of(mesh)[1])


def field_of(mesh: Mesh) -> tuple[Grid, Description]:
    grid = Grid.around(mesh)
    placing = np.r_[grid.anchor, grid.centroid, grid.axes.ravel()]
    arrays = field_arrays(grid.signed_distances(mesh), placing, mesh.volume, mesh.area)
    return grid, arrays if mesh.potential is None else arrays | {"potential": _potential(mesh, grid)}


def field_arrays(fine: np.ndarray, placing: np.ndarray, volume: float, area: float) -> Description:
    """`placing` is the grid's anchor, centroid and axes."""
    depth, step = -blurred(fine, DEPTH_BLUR), CENTRE_SPACING
    return {
        "field": quantised(fine, FIELD_STEP),
        "sketch": quantised(blurred(fine, COARSE_BLUR)[EVERY_OTHER], DISTANCE_STEP * SPACING),
        "depths": quantised(np.maximum(depth[::step, ::step, ::step], -1), DEPTH_STEP),
        "frame": np.r_[placing, volume, area, sample(depth, placing[None, :3])],
    }


def with_backbone(arrays: Description) -> Description:
    """It is kept under its network's name, so an index that another network made stays right."""
    if backbone.name() in arrays:
        return arrays
    voxels = Voxels.of(field(arrays))
    grid = np.zeros((*arrays["sketch"].shape, backbone.CHANNELS), np.int8)
    grid[tuple(voxels.places.T)] = quantised(backbone.predicted(voxels), BACKBONE_STEP)
    return arrays | {backbone.name(): grid}


def field(arrays: Description) -> np.ndarray:
    return arrays["field"] * np.float32(FIELD_STEP)


def backbone_grid(arrays: Description) -> np.ndarray:
    return with_backbone(arrays)[backbone.name()] * np.float32(BACKBONE_STEP)


def volume_and_area(arrays: Description) -> np.ndarray:
    return arrays["frame"][15:17]


def _potential(mesh: Mesh, grid: Grid) -> np.ndarray:
    """At every other voxel near the surface, its local mean, clipped about its overall mean."""
    assert mesh.potential is not None
    areas, potential = mesh.vertex_areas, mesh.potential
    voxels = np.ravel_multi_index(tuple(np.rint(grid.coordinates(mesh.vertices)).astype(int).T), grid.shape)
    clipped = np.clip(potential - areas @ potential / areas.sum(), -POTENTIAL_CLIP, POTENTIAL_CLIP)
    total, weight = (
        blurred(np.bincount(voxels, values, int(np.prod(grid.shape))).reshape(grid.shape), POTENTIAL_BLUR)
        for values in (areas * clipped, areas)
    )
    return quantised(total / (weight + 1e-9), POTENTIAL_CLIP / 127)[EVERY_OTHER].copy()
