"""A patch of a query's surface, and the search for it anywhere on a target's."""

import numpy as np
from scipy.spatial import KDTree

from surfdom.methods.fit import matching, scan
from surfdom.methods.fit.description import Query, Solid
from surfdom.methods.fit.grids import DISTANCE_STEP
from surfdom.methods.fit.matching import best, distinct, refined
from surfdom.methods.fit.points import evenly_spread
from surfdom.methods.fit.voxels import SPACING

ROTATIONS, SCAN_POINTS, SCAN_WIDTH = 2500, 96, 1.0
AREA_PER_CENTRE = 9.0  # Å²
POSES, POSES_PER_BLOCK = 400, 50
CONTENDERS, FINALISTS = 96, 6
BACKBONE_WEIGHT = 0.5
FEWEST_POINTS = 30
_BEHIND = 3.0  # Å behind the patch, within which the backbone counts
_TOLERANCES = np.array([1.5, 0.08], np.float32)  # for a centre's distance from the surface, and its enclosure


def patch(whole: Query, atoms: np.ndarray, radius: float) -> Query | None:
    """The surface within `radius` of the atoms, which are in the solid's voxels. None if it is too little."""
    fine, inner = whole.fine.copy(), whole.inner.copy()
    for rows in (fine, inner):
        rows[:3] += whole.centre[:, None]
    to_atoms = KDTree(atoms).query(fine[:3].T, distance_upper_bound=radius)[0]
    fine[6] = np.minimum(1, 0.25 + (radius - to_atoms) / 2)
    fine = fine[:, to_atoms < radius]
    if (count := fine.shape[1]) < FEWEST_POINTS:
        return None
    spread = evenly_spread(fine[:3].T, min(256, count))
    fine = fine[:, np.r_[spread, np.setdiff1d(np.arange(count), spread)]]
    behind = KDTree(fine[:3].T).query(inner[:3].T)[0]
    inner = inner[:, behind <= max(_BEHIND, np.sort(behind)[:8][-1])]
    centre = np.average(fine[:3], 1, fine[6]).astype(float)
    return Query.around(whole.solid, centre, fine, fine, inner, fine[6])


def probe_of(site: Query) -> scan.Probe:
    return scan.Probe.of([np.resize(site.fine[:3].T, (SCAN_POINTS, 3))], ROTATIONS)


def best_pose(site: Query, probe: scan.Probe, target: Solid) -> np.ndarray:
    """Start from the places that lie as far from the surface, and as enclosed, as the site's centre."""
    theirs = target.surroundings
    unlike = np.square((theirs.reshape(2, -1) - site.surroundings[:, None]) / _TOLERANCES[:, None]).sum(
        axis=0
    )
    blocks = 1 + int(target.area / AREA_PER_CENTRE / scan.LANES)
    count = min(blocks * scan.LANES, len(unlike))
    chosen = np.sort(np.argpartition(unlike, count - 1)[:count])
    centres = SPACING * np.column_stack(np.unravel_index(chosen, theirs.shape[1:]))
    rewards = scan.reward_table(DISTANCE_STEP, SCAN_WIDTH).take(target.fine.view(np.uint8)[..., ::4])
    poses = probe.poses(rewards[None], centres, POSES + POSES_PER_BLOCK * blocks)
    poses = best(poses, refined(poses, target.fine, site.fine[:, :96], (1.8, 1.4, 1.0), 0.7), 2 * CONTENDERS)
    poses = distinct(poses, site.fine)[:CONTENDERS]
    scores = refined(poses, target.fine, site.fine[:, :384], (1.0, 0.8, 0.6))
    poses = best(poses, scores + BACKBONE_WEIGHT * matching.overlaps(site, target, poses, 128))
    poses = distinct(poses, site.fine)[:FINALISTS]
    scores = refined(poses, target.fine, site.fine[:, :2048], (0.6, 0.5))
    return poses[np.argmax(scores + BACKBONE_WEIGHT * matching.overlaps(site, target, poses, 2048))]
