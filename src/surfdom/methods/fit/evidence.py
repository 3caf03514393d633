"""What speaks for a match in one pose: means of simple terms over the query's points, weighted a few ways."""

from dataclasses import dataclass

import numpy as np

from surfdom.cache.kernels import kernel
from surfdom.methods.fit import interior, judging
from surfdom.methods.fit.description import GROUPS, Query, Solid, backbone_traits, size_traits
from surfdom.methods.fit.grids import nearest, sample
from surfdom.methods.fit.refine import bell, look_up
from surfdom.methods.fit.voxels import SPACING

f32 = np.float32
_SHALLOW, _MEETING = -2.5, 2.0  # Å
_POTENTIAL_POINTS = 1024


@dataclass(frozen=True, eq=False)
class Gauge:
    """All that depends on the query alone."""

    query: Query
    kind: str  # as `judging.shipped` takes it
    traits: np.ndarray
    bulges: np.ndarray  # how far each fine point lies outside the blurred surface
    surface_weights: np.ndarray
    inner_weights: np.ndarray
    patterns: np.ndarray  # the backbone and its detail, by channel and inner point

    @classmethod
    def of(cls, query: Query, kind: str) -> "Gauge":
        solid, groove, values = query.solid, query.fine[6] / query.trust, query.backbone
        points, inner = query.fine[:3].T + query.centre, query.inner[:3].T + query.centre
        on_backbone = np.maximum(sample(solid.backbone[..., 0], points / SPACING) + 0.8, 0.01) ** 2
        is_shallow, sureness = nearest(solid.field, inner) > _SHALLOW, np.square(values[:, 3:]).sum(axis=1)
        patterns = np.array([values, query.detail], f32)
        for pattern in patterns:
            for group in GROUPS:
                pattern[:, group] /= np.sqrt(np.square(pattern[:, group]).sum(axis=1).mean()) + 1e-3
        bulges = sample(solid.smooth, points)
        return cls(
            query,
            kind,
            _traits(query, kind, bulges),
            bulges,
            _shares(np.array([np.ones_like(groove), groove, groove**3, on_backbone]) * query.trust),
            _shares(np.array([is_shallow, ~is_shallow + 0.01, sureness]) * query.inner[3]),
            np.ascontiguousarray(patterns.swapaxes(1, 2)),
        )

    def log_p(self, target: Solid, pose: np.ndarray) -> float:
        """It takes in the potential if both sides have one."""
        judge, traits = judging.shipped(self.kind), np.r_[self.traits, target.traits]
        log_p, similarity = (
            judge.log_p(self.evidence(target, pose), traits),
            self.potential_similarity(target, pose),
        )
        return float(
            log_p if np.isnan(similarity) else judge.with_potential(log_p, np.array(similarity), traits)
        )

    def potential_similarity(self, target: Solid, pose: np.ndarray) -> float:
        """The correlation where the surfaces meet. For a site, the sign of the mean counts too."""
        surface, potential = self.query.fine[:, :_POTENTIAL_POINTS], self.query.solid.potential
        if potential is None or target.potential is None:
            return np.nan
        points = surface[:3, np.abs(seen(target, surface, pose)[0]) < _MEETING].T
        ours = nearest(potential, (points + self.query.centre) / SPACING).astype(float)
        theirs = nearest(target.potential, (points @ pose[:, :3].T + pose[:, 3]) / SPACING).astype(float)
        if self.kind != "site" and len(points):
            ours, theirs = ours - ours.mean(), theirs - theirs.mean()
        return float(ours @ theirs / (np.sqrt((ours @ ours) * (theirs @ theirs)) + 1e-9))

    def evidence(self, target: Solid, pose: np.ndarray) -> np.ndarray:
        """A site is judged by its surface alone: in another fold, another backbone lies behind it."""
        query = self.query
        if self.kind == "site":
            terms = _surface_terms(target.fine, target.fine, query.fine, self.bulges, pose)
            return (self.surface_weights[[0, 3]] @ terms[:4].T).ravel()
        theirs = interior.seen(target.backbone, query.inner, pose).T.copy()
        surface = _surface_terms(target.fine, target.coarse, query.fine, self.bulges, pose)
        return np.concatenate(
            [
                (self.surface_weights @ surface.T).ravel(),
                (self.inner_weights @ _backbone_terms(self.patterns, theirs).T).ravel(),
                _surface_terms(target.coarse, target.coarse, query.coarse, self.bulges, pose)[1:4].mean(
                    axis=1
                ),
            ]
        )


def seen(target: Solid, surface: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """Each point's distance from the target's surface, and the cosine between their normals."""
    found = np.empty((6, surface.shape[1]), f32)
    look_up(target.fine, np.ascontiguousarray(surface, f32), pose.astype(f32), found)
    return found[:2]


def _traits(query: Query, kind: str, bulges: np.ndarray) -> np.ndarray:
    """What decides how well a query matches by chance."""
    backbone, count = backbone_traits(query.backbone), query.fine.shape[1]
    if kind != "site":
        return np.r_[
            size_traits(query.solid),
            backbone,
            [np.log(query.members), query.trust.std()] * (kind == "profile"),
        ]
    spreads, facings = (np.linalg.eigvalsh(np.cov(rows)) for rows in (query.fine[:3], query.fine[3:6]))
    relief = bulges.mean(), bulges.std(), query.surroundings[1]
    return np.r_[np.log(count), np.log(spreads / count + 1e-4), facings, relief, backbone]


def _shares(weights: np.ndarray) -> np.ndarray:
    return (weights / (weights.sum(axis=1, keepdims=True) + 1e-9)).astype(f32)


@kernel(fastmath=True, error_model="numpy")
def _surface_terms(
    fine: np.ndarray, coarse: np.ndarray, points: np.ndarray, bulges: np.ndarray, pose: np.ndarray
) -> np.ndarray:
    count = points.shape[1]
    sharp, smooth, terms = np.empty((6, count), f32), np.empty((6, count), f32), np.empty((9, count), f32)
    look_up(fine, points, pose, sharp)
    look_up(coarse, points, pose, smooth)
    for row, width in enumerate((0.35, 0.7, 1.4)):
        for at in range(count):
            terms[row, at] = bell(sharp[0, at] * f32(1 / width)) * max(sharp[1, at], f32(0))
    for at in range(count):
        terms[3, at] = bell(sharp[0, at] * f32(1 / 1.4)) * sharp[1, at] * sharp[1, at] * sharp[1, at]
    for at in range(count):
        terms[4, at] = bell(sharp[0, at] * f32(1 / 2.5))
    for row, side in ((5, -0.5), (6, 0.5)):  # covered by more of the target, and standing out of it
        for at in range(count):
            terms[row, at] = min(max(f32(side) * sharp[0, at] - f32(1), f32(0)), f32(1))
    for row, width in ((7, 0.5), (8, 1.2)):
        for at in range(min(count, len(bulges))):
            terms[row, at] = bell((smooth[0, at] - bulges[at]) * f32(1 / width))
    return terms


@kernel(fastmath=True, error_model="numpy")
def _backbone_terms(patterns: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Products by group of channels, for both patterns. Then the target's own strength, and cosines."""
    count = theirs.shape[1]
    terms, ours = np.zeros((13, count), f32), np.full(count, 0.2, f32)
    for channel in range(len(theirs)):
        group = min((channel + 1) // 2, 2)
        for kind in range(2):
            for at in range(count):
                terms[3 * kind + group, at] += patterns[kind, channel, at] * theirs[channel, at]
        for at in range(count):
            terms[6 + group, at] += theirs[channel, at] * theirs[channel, at]
        for at in range(count * (group == 2)):
            ours[at] += patterns[0, channel, at] * patterns[0, channel, at]
    for at in range(count):
        terms[9, at] = patterns[0, 1, at] * theirs[2, at] + patterns[0, 2, at] * theirs[1, at]
    for at in range(count):
        terms[10, at] = terms[2, at] / np.sqrt(ours[at] * (terms[8, at] + f32(0.03)))
    for at in range(count):
        terms[11, at] = max(terms[10, at], f32(0)) * terms[10, at] * terms[10, at]
    for at in range(count):
        terms[12, at] = terms[3, at] / np.sqrt(terms[6, at] + f32(0.1))
    return terms
