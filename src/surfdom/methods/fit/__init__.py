"""Rigid partial surface matching: the query laid on whichever part of a target it fits best."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from surfdom.datatypes.mesh import Mesh
from surfdom.methods.base import Description
from surfdom.methods.fit import judging, matching, packing, profile, site
from surfdom.methods.fit.asking import Asked
from surfdom.methods.fit.description import Query, Solid
from surfdom.methods.fit.evidence import seen
from surfdom.methods.fit.grids import nearest
from surfdom.methods.fit.links import Link
from surfdom.methods.fit.refine import agreement
from surfdom.methods.poses import Match, PoseMethod

MATCH_DISTANCE = 1.0  # Å
MAX_COPIES = 24
# A further copy is one test, and a hit is one among many.
_HIT, _COPY = (judging.dissimilarity_of(np.log(p)) for p in (2e-3, 0.01))
_COPY_AGREEMENT = 0.75  # such a hit is the query over again
_SITE_REACH = 2.0  # Å


class Fit(PoseMethod[Asked, Solid]):
    def describe(self, mesh: Mesh) -> Description:
        return packing.packed(mesh)

    def as_target(self, description: Description) -> Solid:
        """An index may hold a potential that the shape track must not see."""
        solid = Solid.of(description)
        return solid if self.track == "electro" else replace(solid, potential=None)

    def as_query(self, description: Description) -> Asked:
        return Asked.whole(Query.of(self.as_target(description)))

    def as_site(self, description: Description, atoms: np.ndarray, radius: float) -> Asked | None:
        solid = self.as_target(description)
        patch = site.patch(Query.of(solid), solid.voxels(atoms), radius)
        return None if patch is None else Asked.site(patch)

    def as_profile(self, query: Asked, hits: Iterable[tuple[Solid, Match]]) -> Asked | None:
        own = query.query
        members = [
            (hit, _pose(own, hit, match), match) for hit, match in hits if match.agreement < _COPY_AGREEMENT
        ]
        if not members or (averaged := profile.averaged(own, (member[:2] for member in members))) is None:
            return None
        links = [
            Link.of(own, averaged, hit, pose, np.log(match.p_value + 1e-300)) for hit, pose, match in members
        ]
        return Asked.whole(averaged, links)

    def match(self, query: Asked, target: Solid) -> Match:
        pose, ours, gauge = query.best_pose(target), query.query, query.gauge
        log_p, is_known = (
            query.log_p(target, pose),
            judging.shipped(gauge.kind).knows(gauge.traits, target.traits),
        )
        distances, cosines = seen(target, ours.fine, pose)
        left, _, right = np.linalg.svd(target.axes.T @ pose[:, :3] @ ours.solid.axes)
        return Match(
            dissimilarity=judging.dissimilarity_of(log_p),
            p_value=float(np.exp(log_p)) if is_known else np.nan,
            matched_share=float(np.mean((np.abs(distances) < MATCH_DISTANCE) & (cosines > 0))),
            agreement=float(agreement(target.fine, ours.fine, pose[None], matching.FINE_WIDTH)[0]),
            potential_similarity=gauge.potential_similarity(target, pose),
            rotation=left @ right,
            translation=target.places(pose[:, 3]) - left @ right @ ours.solid.places(ours.centre),
        )

    def match_values(self, superposed: Mesh, target: Solid) -> np.ndarray:
        surface = np.vstack([target.voxels(superposed.vertices).T, target.axes @ superposed.vertex_normals.T])
        distances, cosines = seen(target, surface, np.eye(3, 4))
        return np.exp(-((distances / MATCH_DISTANCE) ** 2) / 2) * np.clip(2 * cosines, 0, 1)

    def further_copies(self, query: Asked, target: Solid, match: Match) -> list[Match]:
        """The scan is run again without the centres that the copies so far enclose."""
        copies, own = [match], query.query.solid
        if query.is_site or match.dissimilarity > _HIT or target.volume < 1.5 * own.volume:
            return []
        rest = replace(target, depths=target.depths.copy())
        vars(rest).update(
            fine=target.fine, coarse=target.coarse, rewards=target.rewards, traits=target.traits
        )
        lattice = np.argwhere(target.depths > 0)
        places = target.places(packing.CENTRE_SPACING * lattice)
        core = own.places(0.7 * query.query.coarse[:3].T + query.query.centre)
        for _ in range(2 * MAX_COPIES):
            if len(copies) >= min(MAX_COPIES, target.volume / own.volume + 0.5):
                break
            rest.depths[tuple(lattice[self.distances(query, copies[-1].back(places)) < 0].T)] = -1
            other = self.match(query, rest)
            placed = core @ other.rotation.T + other.translation
            if other.dissimilarity > _COPY:
                break
            if all(np.mean(self.distances(query, copy.back(placed)) < 0) <= 0.25 for copy in copies):
                copies.append(other)
            else:
                rest.depths[tuple(lattice[self.distances(query, other.back(places)) < -3].T)] = -1
        return copies[1:]

    def distances(self, query: Asked, points: np.ndarray) -> np.ndarray:
        return nearest(query.query.solid.smooth, query.query.solid.voxels(points))

    def site_points(self, query: Asked, on: tuple[Solid, Match] | None = None) -> np.ndarray:
        patch = query.query
        points = patch.solid.places(patch.fine[:3].T + patch.centre)
        return (
            points
            if on is None
            else points[np.abs(seen(on[0], patch.fine, _pose(patch, *on))[0]) < _SITE_REACH]
        )

    def takes_part(self, query: Asked, points: np.ndarray) -> np.ndarray:
        if not query.is_site:
            return np.ones(len(points), bool)
        return np.isfinite(KDTree(self.site_points(query)).query(points, distance_upper_bound=1.3)[0])

    def surface(self, target: Solid) -> Mesh:
        from skimage.measure import marching_cubes

        corners, faces, _, _ = marching_cubes(target.field, 0.001)
        mesh = Mesh(target.places(corners).astype(np.float32), faces.astype(np.int32))
        return mesh.flipped() if mesh.volume < 0 else mesh


def _pose(query: Query, target: Solid, match: Match) -> np.ndarray:
    centre = match.rotation @ query.solid.places(query.centre) + match.translation
    return np.c_[target.axes @ match.rotation @ query.solid.axes.T, target.voxels(centre)].astype(np.float32)
