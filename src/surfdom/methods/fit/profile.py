"""A surface averaged over a query and its relatives, as they lie on it."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from surfdom.methods.fit import interior
from surfdom.methods.fit.description import Query, Solid, deepness
from surfdom.methods.fit.grids import blurred, sample
from surfdom.methods.fit.packing import EVERY_OTHER
from surfdom.methods.fit.voxels import SPACING, filled

_SWELLING, _SHRINKING = 2.0, 3.0  # Å by which a relative may differ, so that its other domains do not count
_VARIANCE_FLOOR = 0.3  # Å²
_UNLIKE, _FEWEST_MEMBERS = 0.7, 1.2


def averaged(query: Query, relatives: Iterable[tuple[Solid, np.ndarray]]) -> Query | None:
    """Each relative comes with the query's pose on it. None if all are copies of the query."""
    own = query.solid
    band = np.argwhere(np.abs(own.field) < 2 * _SWELLING)
    inner = np.argwhere(filled(own.field - _SWELLING))
    ours, points = (
        own.field[tuple(band.T)],
        np.ascontiguousarray((SPACING * inner - query.centre).T, np.float32),
    )
    fields, backbones = [ours], [own.backbone[tuple(inner.T)]]
    for solid, pose in relatives:
        theirs = sample(solid.field, (band - query.centre) @ pose[:, :3].T + pose[:, 3])
        fields.append(np.clip(theirs, ours - _SWELLING, ours + _SHRINKING))
        backbones.append(interior.seen(solid.backbone, points, pose))
    weights = _weights(np.array(backbones)[:, own.field[EVERY_OTHER][tuple(inner.T)] < 0])
    if (members := float(weights.sum())) < _FEWEST_MEMBERS:
        return None
    field, trust, backbone = own.field.copy(), np.ones_like(own.field), np.zeros_like(own.backbone)
    field[tuple(band.T)] = mean = np.average(fields, 0, weights)
    trust[tuple(band.T)] = 1 / (np.average(np.square(fields - mean), 0, weights) + _VARIANCE_FLOOR)
    backbone[tuple(inner.T)] = np.average(backbones, 0, weights)
    backbone[~filled(field)] = 0
    solid = replace(own, field=field, backbone=backbone, depths=deepness(field))
    return replace(Query.of(solid, blurred(trust, 1.0)), members=members)


def _weights(backbones: np.ndarray) -> np.ndarray:
    """Copies of one protein share one vote."""
    flat = backbones.reshape(len(backbones), -1)
    flat = flat / (np.linalg.norm(flat, axis=1, keepdims=True) + 1e-9)
    return 1 / np.maximum(np.clip((flat @ flat.T - _UNLIKE) / (0.95 - _UNLIKE), 0, 1).sum(axis=1), 1)
