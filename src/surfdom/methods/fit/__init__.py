"""Rigid partial surface matching: the query laid on whichever part of a target it fits best."""

from collections.abc import Sequence

import numpy as np

from surfdom.datatypes.mesh import Mesh
from surfdom.methods.base import Description
from surfdom.methods.fit import description, matching, null_model
from surfdom.methods.fit.refine import look_up
from surfdom.methods.poses import Match, PoseMethod

MATCH_DISTANCE = 1.0  # Å
POTENTIAL_WEIGHT = 0.1
HIT_P, COPY_P, MAX_COPIES = 2e-3, 0.01, 24  # a further copy is one test, and a hit is one among many
# In a larger chain, neighbours cover part of a true match, so its agreement is scaled up with the size.
COVER_EXPONENT, COVER_RATIO_LIMIT = 0.08, 10.0


class Fit(PoseMethod):
    def describe(self, mesh: Mesh) -> Description:
        return description.describe(mesh)

    def as_query(self, description: Description) -> Description:
        return matching.with_scan(description)

    def matches(self, queries: Sequence[Description], target: Description) -> list[Match]:
        target = matching.with_rewards(target)
        return [self._match(query, target) for query in queries]

    def match_values(self, superposed: Mesh, target: Description) -> np.ndarray:
        points = (superposed.vertices - target["centroid"]) @ target["axes"].T
        surface = np.vstack([points.T, target["axes"] @ superposed.vertex_normals.T])
        distances, cosines = _seen(target, surface, np.column_stack([np.eye(3), target["anchor"]]))
        return np.exp(-((distances / MATCH_DISTANCE) ** 2) / 2) * np.clip(2 * cosines, 0, 1)

    def further_copies(self, query: Description, target: Description, match: Match) -> list[Match]:
        """The scan is run again without the centres that the copies so far enclose."""
        copies = [match]
        if not match.p_value < HIT_P or target["volume"] < 1.5 * query["volume"]:
            return []
        target, depths = matching.with_rewards(target), target["lattice_depths"].copy()
        lattice = np.argwhere(depths > 0)
        places = (description.CENTRE_SPACING * lattice - target["anchor"]) @ target["axes"] + target[
            "centroid"
        ]
        core = 0.7 * query["coarse_surface"][:3].T @ query["axes"] + query["centroid"]
        while len(copies) < min(MAX_COPIES, float(target["volume"] / query["volume"]) + 0.5):
            is_taken = self.distances(query, (places - copies[-1].translation) @ copies[-1].rotation) < 0
            depths[tuple(lattice[is_taken].T)] = -1
            other = self._match(query, {**target, "lattice_depths": depths})
            placed = core @ other.rotation.T + other.translation
            overlaps = (
                np.mean(self.distances(query, (placed - c.translation) @ c.rotation) < 0) for c in copies
            )
            if not other.p_value < COPY_P or any(share > 0.25 for share in overlaps):
                break
            copies.append(other)
        return copies[1:]

    def distances(self, surface: Description, points: np.ndarray) -> np.ndarray:
        cells, voxels = (
            surface["coarse"],
            (points - surface["centroid"]) @ surface["axes"].T + surface["anchor"],
        )
        places = np.ravel_multi_index(tuple(np.rint(voxels).astype(int).T), cells.shape, "clip")
        return description.DISTANCE_STEP * cells.take(places).astype(np.int8)

    def surface(self, description: Description) -> Mesh:
        from skimage.measure import marching_cubes

        corners, faces, _, _ = marching_cubes(description["fine"].astype(np.int8), 0.01)
        vertices = (corners - description["anchor"]) @ description["axes"] + description["centroid"]
        mesh = Mesh(vertices.astype(np.float32), faces.astype(np.int32))
        return mesh.flipped() if mesh.volume < 0 else mesh

    def best(self, query: Description, target: Description) -> tuple[np.ndarray, float]:
        """The best pose and the agreement in it, for a target that has been through `with_rewards`."""
        poses, scores = matching.best_poses(query, target)
        if self.track == "electro":
            correlations = np.array([_potential_correlation(query, target, pose) for pose in poses])
            scores = scores * (1 + POTENTIAL_WEIGHT * correlations) / (1 + POTENTIAL_WEIGHT)
        return poses[scores.argmax()], float(scores.max())

    def _match(self, query: Description, target: Description) -> Match:
        pose, score = self.best(query, target)
        distances, cosines = _seen(target, query["fine_surface"], pose)
        left, _, right = np.linalg.svd(target["axes"].T @ pose[:, :3] @ query["axes"])
        rotation = left @ right
        centre = target["axes"].T @ (pose[:, 3] - target["anchor"]) + target["centroid"]
        return Match(
            dissimilarity=_dissimilarity(score, query, target),
            agreement=score,
            potential_similarity=_potential_correlation(query, target, pose)
            if self.track == "electro"
            else np.nan,
            p_value=null_model.shipped(self.track).p_value(score, *map(null_model.size_of, (query, target))),
            matched_share=float(np.mean((np.abs(distances) < MATCH_DISTANCE) & (cosines > 0))),
            rotation=rotation,
            translation=centre - rotation @ query["centroid"],
        )


def _dissimilarity(agreement: float, query: Description, target: Description) -> float:
    cover = np.clip(target["volume"] / query["volume"], 1, COVER_RATIO_LIMIT) ** COVER_EXPONENT
    return float(max(1 - agreement, 0) ** cover)


def _seen(target: Description, surface: np.ndarray, pose: np.ndarray) -> np.ndarray:
    seen = np.empty((6, surface.shape[1]), np.float32)
    look_up(target["fine"], np.ascontiguousarray(surface, np.float32), pose.astype(np.float32), seen)
    return seen[:2]


def _potential_correlation(query: Description, target: Description, pose: np.ndarray) -> float:
    """Between the two potentials, over the points at which the surfaces meet."""
    surface = query["fine_surface"][:, :1024]
    points = surface[:3, np.abs(_seen(target, surface, pose)[0]) < 2 * MATCH_DISTANCE]
    if points.size == 0:
        return 0.0
    places = (points + query["anchor"][:, None], pose[:, :3] @ points + pose[:, 3:])
    ours, theirs = (
        grid.take(np.ravel_multi_index(tuple(np.rint(place).astype(int)), grid.shape, "clip")).astype(float)
        for grid, place in zip((query["potential"], target["potential"]), places, strict=True)
    )
    ours, theirs = ours - ours.mean(), theirs - theirs.mean()
    return float(ours @ theirs / (np.sqrt((ours @ ours) * (theirs @ theirs)) + 1e-9))
