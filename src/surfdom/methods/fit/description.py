"""A packed surface laid out for matching, as a target and as a query."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surfdom.methods.base import Description
from surfdom.methods.fit import packing, scan
from surfdom.methods.fit.grids import DISTANCE_STEP, blurred, doubled, nearest, sample, with_slopes
from surfdom.methods.fit.points import evenly_spread, surface_points
from surfdom.methods.fit.voxels import SPACING, filled

COARSE_POINTS = 384
_INSIDE = -0.5  # Å
_SCAN_WIDTH, _DETAIL_BLUR, _ENCLOSURE_BLUR = 1.4, 3.0, 3.5  # Å
_DETAIL_WEIGHT = 2.0
GROUPS = (slice(0, 1), slice(1, 3), slice(3, 8))  # of channels: density, secondary structure, direction
_DEPTH_FOR_DISTANCE = 0.3  # a centre may leave the centroid by 1 Å to lie this much deeper


@dataclass(frozen=True, eq=False)
class Solid:
    """In its grids, `centroid` is at `anchor`, and the voxels run along `axes`."""

    field: np.ndarray  # signed distances, at each Å
    backbone: np.ndarray  # at every other voxel, like the potential
    potential: np.ndarray | None
    depths: np.ndarray  # at every third
    anchor: np.ndarray
    centroid: np.ndarray
    axes: np.ndarray
    volume: float
    area: float

    @classmethod
    def of(cls, arrays: Description) -> "Solid":
        frame, depths = arrays["frame"], arrays["depths"] * np.float32(packing.DEPTH_STEP)
        grids = packing.field(arrays), packing.backbone_grid(arrays), arrays.get("potential"), depths
        return cls(*grids, frame[:3], frame[3:6], frame[6:15].reshape(3, 3), frame[15], frame[16])

    @cached_property
    def smooth(self) -> np.ndarray:
        return blurred(self.field, packing.COARSE_BLUR)

    @cached_property
    def fine(self) -> np.ndarray:
        return with_slopes(self.field)

    @cached_property
    def coarse(self) -> np.ndarray:
        return with_slopes(self.smooth)

    @cached_property
    def rewards(self) -> np.ndarray:
        """What the scan gives at each voxel to a point of the blurred surface, and of the backbone."""
        near = scan.reward_table(DISTANCE_STEP, _SCAN_WIDTH).take(self.coarse.view(np.uint8)[..., ::4])
        high = doubled(6 + 24 * ridges(self.backbone), self.field.shape)
        return np.stack([near, high.clip(0, scan.MAX_REWARD).astype(np.uint8)])

    @cached_property
    def surroundings(self) -> np.ndarray:
        """At every other voxel, the distance from the surface and the share of what is near that is solid."""
        thinned = self.field[packing.EVERY_OTHER]
        return np.stack([thinned, blurred(np.clip(0.5 - thinned / SPACING, 0, 1), _ENCLOSURE_BLUR / SPACING)])

    @cached_property
    def traits(self) -> np.ndarray:
        inside = self.backbone[self.field[packing.EVERY_OTHER] < _INSIDE]
        return np.r_[size_traits(self), backbone_traits(inside)]

    def voxels(self, points: np.ndarray) -> np.ndarray:
        return (points - self.centroid) @ self.axes.T + self.anchor

    def places(self, voxels: np.ndarray) -> np.ndarray:
        return (voxels - self.anchor) @ self.axes + self.centroid


def ridges(backbone: np.ndarray) -> np.ndarray:
    """Highest along the axes of helices and strands."""
    return backbone @ np.array([0.5, 0.7, 0.7, 0, 0, 0, 0, 0], np.float32)


def size_traits(solid: Solid) -> np.ndarray:
    """The volume, and the area and greatest depth for that volume."""
    volume, depth = solid.volume, max(solid.depths.max(), 1)
    return np.log([volume / 10_000, solid.area / volume**0.85, depth / volume**0.25])


def backbone_traits(values: np.ndarray) -> np.ndarray:
    """How much helix and strand there is, and how surely the density and the directions are told."""
    count, squares = max(len(values), 1), np.square(values).sum(axis=0)
    return np.r_[values[:, 1:3].sum(axis=0) / count, np.sqrt([squares[0] / count, squares[3:].sum() / count])]


@dataclass(frozen=True, eq=False)
class Query:
    """Points, a column each, relative to `centre`. Those of a surface have a position, normal and weight."""

    solid: Solid
    centre: np.ndarray  # a voxel of the solid
    fine: np.ndarray  # each prefix is a fair sample
    coarse: np.ndarray  # each prefix is evenly spread
    inner: np.ndarray  # a position and a weight, in a random order
    trust: np.ndarray  # in each fine point
    backbone: np.ndarray  # a row for each inner point
    detail: np.ndarray  # of the backbone
    members: float = 1.0  # of a profile

    @classmethod
    def of(cls, solid: Solid, trust: np.ndarray | None = None) -> "Query":
        """`trust` is a field that weighs the points."""
        shuffle, trust = (
            np.random.default_rng(0).permutation,
            np.ones_like(solid.field) if trust is None else trust,
        )
        fine = surface_points(solid.field, blurred(np.clip(0.5 - solid.field, 0, 1), packing.COARSE_BLUR))
        fine, coarse = fine[:, shuffle(fine.shape[1])], surface_points(solid.smooth, trust)
        trusted = sample(trust, fine[:3].T)
        # Grooves follow the backbone and are conserved; bumps are side chains and are not.
        fine[6] = (1 + np.argsort(np.argsort(fine[6]))) * trusted
        thinned = solid.field[packing.EVERY_OTHER]
        inner = shuffle(SPACING * np.argwhere(thinned <= max(_INSIDE, thinned.min())))
        spread = coarse[:, evenly_spread(coarse[:3].T, COARSE_POINTS)]
        return cls.around(
            solid, _centre(solid), fine, spread, np.vstack([inner.T, nearest(trust, inner)]), trusted
        )

    @classmethod
    def around(
        cls,
        solid: Solid,
        centre: np.ndarray,
        fine: np.ndarray,
        coarse: np.ndarray,
        inner: np.ndarray,
        trust: np.ndarray,
    ) -> "Query":
        """From points in the solid's voxels."""
        voxels = tuple(np.rint(inner[:3] / SPACING).astype(int))
        fine, coarse, inner = (_about(rows, centre) for rows in (fine, coarse, inner))
        return cls(
            solid,
            centre,
            fine,
            coarse,
            inner,
            trust / trust.mean(),
            solid.backbone[voxels],
            _detail(solid)[voxels],
        )

    def pattern(self, points: int) -> np.ndarray:
        """To multiply a target's backbone by, at the first inner points. With our own, that sums to 1."""
        pattern = self._pattern[:points]
        return pattern / max(np.vdot(pattern, self.backbone[:points]), np.float32(1e-3))

    @cached_property
    def _pattern(self) -> np.ndarray:
        detail = self.detail.copy()
        for group in GROUPS:
            detail[:, group] *= np.linalg.norm(self.backbone[:, group]) / (
                np.linalg.norm(detail[:, group]) + 1e-6
            )
        return (self.backbone + _DETAIL_WEIGHT * detail) * self.inner[3, :, None]

    @cached_property
    def surroundings(self) -> np.ndarray:
        return np.array([sample(field, self.centre[None] / SPACING)[0] for field in self.solid.surroundings])

    @cached_property
    def depth(self) -> float:
        return float(sample(self.solid.depths, self.centre[None] / packing.CENTRE_SPACING)[0])


def deepness(field: np.ndarray) -> np.ndarray:
    """A solid's `depths`."""
    return -blurred(field, packing.DEPTH_BLUR)[(slice(None, None, packing.CENTRE_SPACING),) * 3]


def _detail(solid: Solid) -> np.ndarray:
    """The backbone less its local mean, twice over, which stands for doing so once on each side.

    Any two helical proteins agree in the mean, so the detail tells more.
    """
    inside, sigma = filled(solid.field).astype(np.float32), _DETAIL_BLUR / SPACING
    share, channels = blurred(inside, sigma) + 1e-3, list(np.moveaxis(solid.backbone, -1, 0))
    for _ in range(2):
        channels = [inside * (channel - blurred(channel, sigma) / share) for channel in channels]
    return np.stack(channels, -1)


def _about(rows: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Points relative to a new centre, with weights that average 1."""
    return np.ascontiguousarray(
        np.vstack([rows[:3] - centre[:, None], rows[3:-1], rows[-1] / rows[-1].mean()]), np.float32
    )


def _centre(solid: Solid) -> np.ndarray:
    """The centroid, or a deeper place near it: the deeper a centre, the fewer a target offers."""
    voxels = np.vstack([solid.anchor, packing.CENTRE_SPACING * np.argwhere(solid.depths > 0)])
    depths = sample(solid.depths, voxels / packing.CENTRE_SPACING)
    merits = depths - _DEPTH_FOR_DISTANCE * np.linalg.norm(voxels - solid.anchor, axis=1)
    return voxels[np.argmax(np.where(depths < depths.max() / 3, -np.inf, merits))]
