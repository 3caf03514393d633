"""A profile's members, each of which may resemble a target more than their average does."""

from dataclasses import dataclass, replace

import numpy as np

from surfdom.methods.field import MARGIN
from surfdom.methods.fit import matching
from surfdom.methods.fit.description import Query, Solid, deepness
from surfdom.methods.fit.evidence import Gauge
from surfdom.methods.fit.grids import blurred, nearest
from surfdom.methods.fit.packing import CENTRE_SPACING
from surfdom.methods.fit.voxels import SPACING, filled

_WHOLE_UP_TO = 1.3  # times the query's volume
_KEPT_BEYOND = 2.5  # Å outside the query


@dataclass(frozen=True, eq=False)
class Link:
    gauge: Gauge
    on_profile: np.ndarray  # takes the member's points to the profile's, as a 4 by 4 matrix
    log_p: float  # that it is no relative after all

    @classmethod
    def of(cls, query: Query, profile: Query, member: Solid, pose: np.ndarray, log_p: float) -> "Link":
        """`pose` lays the query on the member."""
        part = Query.of(_matched_part(query, member, pose))
        centre = (member.voxels(part.solid.places(part.centre)) - pose[:, 3]) @ pose[:, :3]
        motion = np.vstack([np.c_[pose[:, :3].T, centre + query.centre - profile.centre], [0, 0, 0, 1]])
        gauge, nothing = Gauge.of(part, "whole"), np.empty(0, np.float32)
        hollow = replace(
            part, solid=replace(part.solid, field=nothing, backbone=nothing)
        )  # a fifth of the memory
        return cls(replace(gauge, query=hollow), motion.astype(np.float32), log_p)

    def pose(self, target: Solid, of_profile: np.ndarray) -> np.ndarray:
        return matching.polished(self.gauge.query, target, of_profile @ self.on_profile)


def _matched_part(query: Query, member: Solid, pose: np.ndarray) -> Solid:
    """Without what lies well outside the query: its other domains would bring their own relatives."""
    if member.volume < _WHOLE_UP_TO * query.solid.volume:
        return member
    placed, margin = query.coarse[:3].T @ pose[:, :3].T + pose[:, 3], _KEPT_BEYOND + MARGIN
    step = SPACING * CENTRE_SPACING  # so that the coarser grids keep their voxels
    start = step * np.maximum((placed.min(axis=0) - margin) // step, 0).astype(int)
    end = np.minimum(placed.max(axis=0) + margin, member.field.shape).astype(int)
    box, halves = (
        member.field[tuple(map(slice, start, end))],
        tuple(map(slice, start // SPACING, (end + 1) // SPACING)),
    )
    voxels = np.indices(box.shape).reshape(3, -1).T + start
    outside = nearest(query.solid.smooth, (voxels - pose[:, 3]) @ pose[:, :3] + query.centre)
    field = np.maximum(box, blurred(outside.reshape(box.shape), 1.0) - _KEPT_BEYOND)
    return Solid(
        field,
        member.backbone[halves] * filled(field)[..., None],
        None if member.potential is None else member.potential[halves],
        deepness(field),
        pose[:, 3] - start,
        member.places(pose[:, 3]),
        member.axes,
        float(np.clip(0.5 - field, 0, 1).sum()),
        member.area * np.count_nonzero(np.abs(field) < 0.5) / np.count_nonzero(np.abs(member.field) < 0.5),
    )
