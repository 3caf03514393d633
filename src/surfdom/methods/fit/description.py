"""What `fit` keeps of a mesh: two distance fields, points on each, and where a query's centre could lie."""

import numpy as np

from surfdom.datatypes.mesh import Mesh
from surfdom.methods.base import Description
from surfdom.methods.field import Grid, blurred
from surfdom.methods.fit.points import evenly_spread, sample, surface_points

COARSE_BLUR = 2.0  # Å
DEPTH_BLUR = 2.5
POTENTIAL_BLUR = 2.0
POTENTIAL_CLIP = 5.0  # kT/e
COARSE_POINTS = 384
CENTRE_SPACING = 3
DISTANCE_STEP, SLOPE_STEP = 0.1, 0.01  # for one unit of an int8


def describe(mesh: Mesh) -> Description:
    """Points are relative to the solid's centroid, along `axes`. In the grids, that is at `anchor`."""
    grid = Grid.around(mesh)
    anchor, fine = grid.anchor, grid.signed_distances(mesh)
    coarse, depth = blurred(fine, COARSE_BLUR), -blurred(fine, DEPTH_BLUR)
    burial = blurred(np.clip(0.5 - fine, 0, 1), COARSE_BLUR)

    def surface(
        points: np.ndarray, normals: np.ndarray, weights: np.ndarray, chosen: np.ndarray
    ) -> np.ndarray:
        rows = np.vstack([(points - anchor).T, normals.T, weights / weights.mean()])
        return np.ascontiguousarray(rows[:, chosen], np.float32)

    smooth, detailed = surface_points(coarse), surface_points(fine)
    # Grooves follow the backbone and are conserved; bumps are side chains and are not.
    groove_ranks = 1.0 + np.argsort(np.argsort(sample(burial, detailed[0])))
    spread = evenly_spread(smooth[0], COARSE_POINTS)
    shuffled = np.random.default_rng(0).permutation(len(detailed[0]))
    lattice = depth[::CENTRE_SPACING, ::CENTRE_SPACING, ::CENTRE_SPACING]
    description = {
        "fine": _with_slopes(fine),
        "coarse": _with_slopes(coarse),
        "fine_surface": surface(*detailed, groove_ranks, shuffled),
        "coarse_surface": surface(*smooth, np.ones(len(smooth[0])), spread),
        "lattice_depths": np.ascontiguousarray(lattice),
        "depth": sample(depth, anchor[None])[0],
        "anchor": anchor,
        "centroid": grid.centroid,
        "axes": grid.axes,
        "volume": np.array(mesh.volume),
    }
    if mesh.potential is not None:
        description["potential"] = potential_grid(mesh, grid)
    return description


def potential_grid(mesh: Mesh, grid: Grid) -> np.ndarray:
    """At each voxel near the surface, the local mean of the potential, clipped about its overall mean."""
    assert mesh.potential is not None
    vertices, areas, potential, shape = (
        grid.coordinates(mesh.vertices),
        mesh.vertex_areas,
        mesh.potential,
        grid.shape,
    )
    voxels = np.ravel_multi_index(tuple(np.rint(vertices).astype(int).T), shape)
    clipped = np.clip(potential - areas @ potential / areas.sum(), -POTENTIAL_CLIP, POTENTIAL_CLIP)
    total, weight = (
        blurred(np.bincount(voxels, values, int(np.prod(shape))).reshape(shape), POTENTIAL_BLUR)
        for values in (areas * clipped, areas)
    )
    return quantised(total / (weight + 1e-9), POTENTIAL_CLIP / 127)


def quantised(values: np.ndarray, step: float) -> np.ndarray:
    return np.clip(np.rint(values / step), -127, 127).astype(np.int8)


def _with_slopes(field: np.ndarray) -> np.ndarray:
    """The distance and its gradient in the four bytes of an int32, so that one load answers a lookup."""
    slopes = [quantised(slope, SLOPE_STEP) for slope in np.gradient(field)]
    return np.stack([quantised(field, DISTANCE_STEP), *slopes], axis=-1).view(np.int32)[..., 0]
