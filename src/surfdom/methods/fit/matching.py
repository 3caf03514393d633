"""Finding the pose in which a query best lies on a target, from coarse to fine."""

import numpy as np
from scipy.spatial.distance import cdist

from surfdom.methods.base import Description
from surfdom.methods.fit import scan
from surfdom.methods.fit.description import CENTRE_SPACING, DISTANCE_STEP
from surfdom.methods.fit.refine import agreement, refine

# Widths are the σ, in Å, of a tolerance for distance.
ROTATIONS = 3000
SCAN_POINTS = 256
SCAN_WIDTH = 1.4
COVERED_REWARD = 0.1
DEPTH_SHARE = 0.6
POSES, POSES_PER_BLOCK = 800, 30
SURVIVORS, CONTENDERS, FINALISTS = 1000, 64, 12
COARSE_WIDTH, FINE_WIDTH = 0.6, 0.5
FORWARD_SHARE, BACKWARD_SHARE, COARSE_SHARE = 0.45, 0.35, 0.2
_SAME_POSE = 1.0  # Å RMS
_LATTICE_RADIUS = 28.0  # Å; the scan's lattice widens with a query beyond it, so that its table stays small
_FEWEST_CENTRES = 32


def with_scan(query: Description) -> Description:
    """Add what the scan needs of a query."""
    points = query["coarse_surface"][:3, :SCAN_POINTS].T
    unit = int(np.ceil(np.linalg.norm(points, axis=1).max() / _LATTICE_RADIUS))
    offsets, rows = scan.snapped_offsets(points, scan.spread_rotations(ROTATIONS), unit)
    return {**query, "offsets": offsets, "rows": rows}


def with_rewards(target: Description) -> Description:
    """Add what a query's point earns at each voxel."""
    rewards = reward_table(DISTANCE_STEP, SCAN_WIDTH)
    return {**target, "rewards": rewards.take(target["coarse"].view(np.uint8)[..., ::4])}


def reward_table(step: float, width: float) -> np.ndarray:
    """For each byte of a distance: most on the surface, a little where the point is covered."""
    distances = step * np.arange(256, dtype=np.uint8).view(np.int8)
    near = np.exp(-((distances / width) ** 2) / 2)
    return np.rint(scan.MAX_REWARD * (near + (1 - near) * COVERED_REWARD * (distances < 0))).astype(np.uint8)


def best_poses(query: Description, target: Description) -> tuple[np.ndarray, np.ndarray]:
    """The few best poses, and how well the surfaces agree in each, from 0 to about 1."""
    coarse, fine = query["coarse_surface"], query["fine_surface"]
    poses = _scanned(query, target)
    poses = _ranked(poses, target["coarse"], coarse[:, :192], (2.5, 2.0, 1.5))[
        : min(len(poses) // 3, SURVIVORS)
    ]
    poses = _distinct(_ranked(poses, target["coarse"], coarse[:, :256], (1.5, 1.2, 1.0)), coarse)[:CONTENDERS]

    _refine(poses, target["fine"], fine[:, :512], (1.2, 1.0, 0.8, 0.7))
    estimate = (1 - COARSE_SHARE) * agreement(target["fine"], fine[:, :1024].copy(), poses, FINE_WIDTH)
    estimate += COARSE_SHARE * agreement(target["coarse"], coarse, poses, COARSE_WIDTH)
    poses = poses[np.argsort(-estimate, kind="stable")[:FINALISTS]]

    _refine(poses, target["fine"], fine[:, :2048], (0.7, 0.6, 0.5))
    back = _inverse(poses, query["anchor"], target["anchor"])
    area_ratio = target["fine_surface"].shape[1] / fine.shape[1]
    return poses, (
        FORWARD_SHARE * agreement(target["fine"], fine, poses, FINE_WIDTH)
        + BACKWARD_SHARE * area_ratio * agreement(query["fine"], target["fine_surface"], back, FINE_WIDTH)
        + COARSE_SHARE * agreement(target["coarse"], coarse, poses, COARSE_WIDTH)
    )


def _scanned(query: Description, target: Description) -> np.ndarray:
    """Start from the points of the target that lie nearly as deep as the query's centre does in the query."""
    depths, depth = target["lattice_depths"], float(query["depth"])
    deep_enough = np.partition(depths, -_FEWEST_CENTRES, axis=None)[-_FEWEST_CENTRES]
    centres = CENTRE_SPACING * np.argwhere(depths >= min(DEPTH_SHARE * depth, depth - 1.5, deep_enough))
    count = POSES + POSES_PER_BLOCK * (len(centres) // scan.LANES)
    turn, centre = scan.best_placements(target["rewards"], centres, query["offsets"], query["rows"], count)
    return np.concatenate(
        [scan.spread_rotations(ROTATIONS)[turn], centres[centre, :, None]], 2, dtype=np.float32
    )


def _refine(poses: np.ndarray, cells: np.ndarray, surface: np.ndarray, widths: tuple[float, ...]) -> None:
    refine(cells, np.ascontiguousarray(surface), poses, np.array(widths, np.float32))


def _ranked(
    poses: np.ndarray, cells: np.ndarray, surface: np.ndarray, widths: tuple[float, ...]
) -> np.ndarray:
    _refine(poses, cells, surface, widths)
    return poses[np.argsort(-agreement(cells, surface.copy(), poses, 0.8 * widths[-1]), kind="stable")]


def _distinct(poses: np.ndarray, surface: np.ndarray) -> np.ndarray:
    """Without the poses that repeat an earlier one."""
    probes = surface[:3, :6]
    placed = (poses[:, :, :3] @ probes + poses[:, :, 3:]).reshape(len(poses), -1)
    repeats = cdist(placed, placed, "sqeuclidean") < probes.shape[1] * _SAME_POSE**2
    return poses[~np.tril(repeats, -1).any(axis=1)]


def _inverse(poses: np.ndarray, query_anchor: np.ndarray, target_anchor: np.ndarray) -> np.ndarray:
    """Poses that take the target's points into the query's grid."""
    turns = poses[:, :, :3].swapaxes(1, 2)
    shifts = query_anchor[:, None] - turns @ (poses[:, :, 3:] - target_anchor[:, None])
    return np.ascontiguousarray(np.concatenate([turns, shifts], axis=2), np.float32)
