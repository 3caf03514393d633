"""Finding the pose in which a query best lies on a target, from coarse to fine."""

import numpy as np
from scipy.spatial.distance import cdist

from surfdom.methods.fit import interior, scan
from surfdom.methods.fit.description import Query, Solid, ridges
from surfdom.methods.fit.packing import CENTRE_SPACING
from surfdom.methods.fit.points import evenly_spread
from surfdom.methods.fit.refine import agreement, refine

# Widths are the σ, in Å, of a tolerance for distance.
ROTATIONS = 3000
SCAN_POINTS = 120  # on the blurred surface, and as many on the backbone
DEPTH_SHARE = 0.6
POSES, POSES_PER_BLOCK = 450, 25
SURVIVORS, CONTENDERS, FINALISTS = 600, 24, 4
COARSE_WIDTH, FINE_WIDTH = 0.7, 0.5
COARSE_SHARE, BACKBONE_WEIGHT = 0.2, 1.6
# Among repeats of one domain the backbones are all alike, and only the sharp surface tells the query's own.
_BEYOND_CHANCE, _EXACT_WEIGHT = 0.5, 3.0
_SAME_POSE = 1.0  # Å RMS
_FEWEST_CENTRES = 32


def probe_of(query: Query) -> scan.Probe:
    heights = ridges(query.backbone)
    core = query.inner[:3, np.argsort(-heights)[: 1 + len(heights) // 5]].T
    return scan.Probe.of(
        [query.coarse[:3, :SCAN_POINTS].T, core[evenly_spread(core, SCAN_POINTS)]], ROTATIONS
    )


def best_pose(query: Query, probe: scan.Probe, target: Solid) -> np.ndarray:
    centres = _deep_centres(target.depths, query.depth)
    poses = probe.poses(target.rewards, centres, POSES + POSES_PER_BLOCK * (len(centres) // scan.LANES))
    scores = refined(poses, target.coarse, query.coarse[:, :128], (2.5, 2.0, 1.5), 1.2)
    scores += BACKBONE_WEIGHT * overlaps(query, target, poses, 96)
    poses = best(poses, scores, min(len(poses) // 4, SURVIVORS))
    scores = refined(poses, target.coarse, query.coarse[:, :256], (1.5, 1.2, 1.0), 0.8)
    scores += BACKBONE_WEIGHT * overlaps(query, target, poses, 320)
    poses = distinct(best(poses, scores, 4 * CONTENDERS), query.coarse)[:CONTENDERS]
    refined(poses, target.fine, query.fine[:, :512], (1.2, 1.0, 0.8, 0.7))
    poses = distinct(best(poses, likeness(query, target, poses, 1024)), query.coarse)[:FINALISTS]
    refined(poses, target.fine, query.fine[:, :2048], (0.7, 0.6, 0.5))
    return poses[likeness(query, target, poses, 8192).argmax()]


def polished(query: Query, target: Solid, pose: np.ndarray) -> np.ndarray:
    """The best pose near one that is roughly right."""
    poses = pose[None].copy()
    refined(poses, target.coarse, query.coarse[:, :256], (2.0, 1.5, 1.2, 1.0))
    refined(poses, target.fine, query.fine[:, :512], (1.2, 1.0, 0.8, 0.7))
    refined(poses, target.fine, query.fine[:, :2048], (0.7, 0.6, 0.5))
    return poses[0]


def likeness(query: Query, target: Solid, poses: np.ndarray, points: int) -> np.ndarray:
    """Quick to compute, and good enough to choose among a pair's poses."""
    sharp = agreement(target.fine, query.fine[:, :points].copy(), poses, FINE_WIDTH)
    return (
        (1 - COARSE_SHARE) * sharp
        + _EXACT_WEIGHT * np.maximum(sharp - _BEYOND_CHANCE, 0)
        + COARSE_SHARE * agreement(target.coarse, query.coarse, poses, COARSE_WIDTH)
        + BACKBONE_WEIGHT * overlaps(query, target, poses, points // 2)
    )


def overlaps(query: Query, target: Solid, poses: np.ndarray, points: int) -> np.ndarray:
    """Of the backbones, as a share of the query's with itself."""
    return interior.overlaps(target.backbone, query.inner[:, :points].copy(), query.pattern(points), poses)


def refined(
    poses: np.ndarray,
    cells: np.ndarray,
    surface: np.ndarray,
    widths: tuple[float, ...],
    last: float = FINE_WIDTH,
) -> np.ndarray:
    """Change `poses` in place, and give their agreements at the width `last`."""
    surface = np.ascontiguousarray(surface)
    refine(cells, surface, poses, np.array(widths, np.float32))
    return agreement(cells, surface, poses, last)


def best(poses: np.ndarray, scores: np.ndarray, count: int | None = None) -> np.ndarray:
    return poses[np.argsort(-scores, kind="stable")[:count]]


def distinct(poses: np.ndarray, surface: np.ndarray) -> np.ndarray:
    """Without the poses that repeat an earlier one."""
    probes = surface[:3, :6]
    placed = (poses[:, :, :3] @ probes + poses[:, :, 3:]).reshape(len(poses), -1)
    repeats = cdist(placed, placed, "sqeuclidean") < probes.shape[1] * _SAME_POSE**2
    return poses[~np.tril(repeats, -1).any(axis=1)]


def _deep_centres(depths: np.ndarray, depth: float) -> np.ndarray:
    """The points of the target that lie nearly as deep as the query's centre does in the query."""
    deep_enough = np.partition(depths, -_FEWEST_CENTRES, axis=None)[-_FEWEST_CENTRES]
    return CENTRE_SPACING * np.argwhere(depths >= min(DEPTH_SHARE * depth, depth - 1.5, deep_enough))
