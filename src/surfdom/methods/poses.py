"""Methods that also say where the query lies on the target."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from surfdom.datatypes.mesh import Mesh
from surfdom.methods.base import Description, Method

_SCORES = ("dissimilarity", "p_value", "matched_share", "agreement", "potential_similarity")
COLUMNS = [*_SCORES, *(f"r{row}{column}" for row in "123" for column in "123"), "tx", "ty", "tz"]
Query = TypeVar("Query")
Target = TypeVar("Target")


@dataclass(frozen=True, eq=False)
class Match:
    """`rotation @ x + translation` takes the query onto the target."""

    dissimilarity: float
    p_value: float  # NaN for sizes that the null model does not cover
    matched_share: float
    agreement: float
    potential_similarity: float  # NaN on the shape track
    rotation: np.ndarray
    translation: np.ndarray

    def back(self, points: np.ndarray) -> np.ndarray:
        """From the target's frame to the query's."""
        return (points - self.translation) @ self.rotation

    def row(self) -> np.ndarray:
        """In the order of COLUMNS."""
        return np.r_[[getattr(self, name) for name in _SCORES], self.rotation.ravel(), self.translation]

    @classmethod
    def from_row(cls, row: np.ndarray) -> "Match":
        scores = dict(zip(_SCORES, row[: len(_SCORES)].tolist(), strict=True))
        return cls(**scores, rotation=row[-12:-3].reshape(3, 3), translation=row[-3:])


class PoseMethod(Method, Generic[Query, Target]):
    """The option `iterations` is how many times it searches, from the second time on with a profile."""

    @abstractmethod
    def as_target(self, description: Description) -> Target:
        """Work on a target that would otherwise be repeated for every query."""

    @abstractmethod
    def as_site(self, description: Description, atoms: np.ndarray, radius: float) -> Query | None:
        """As `as_query`, but only the surface near the atoms. None if there is too little of it."""

    @abstractmethod
    def as_profile(self, query: Query, hits: Iterable[tuple[Target, Match]]) -> Query | None:
        """The query averaged with its hits, in its own frame. None if they add nothing."""

    @abstractmethod
    def match(self, query: Query, target: Target) -> Match:
        """The query's best pose on the target."""

    @abstractmethod
    def match_values(self, superposed: Mesh, target: Target) -> np.ndarray:
        """For each vertex of a mesh in the target's frame: 1 on its surface, falling to 0 away from it."""

    @abstractmethod
    def further_copies(self, query: Query, target: Target, match: Match) -> list[Match]:
        """Other places on the target where the query fits too."""

    @abstractmethod
    def distances(self, query: Query, points: np.ndarray) -> np.ndarray:
        """Roughly how far points in the query's frame lie outside it, in Å."""

    @abstractmethod
    def site_points(self, query: Query, on: tuple[Target, Match] | None = None) -> np.ndarray:
        """Points of a site, in the query's frame: all, or those that meet a target."""

    @abstractmethod
    def takes_part(self, query: Query, points: np.ndarray) -> np.ndarray:
        """Which points of the query's surface are matched: those of its site, or else all."""

    @abstractmethod
    def surface(self, target: Target) -> Mesh:
        """To look at, where the mesh itself is gone."""

    def compare(self, queries: Sequence[Query], targets: Sequence[Description]) -> np.ndarray:
        opened = map(self.as_target, targets)
        return np.array(
            [[self.match(query, target).dissimilarity for query in queries] for target in opened]
        ).T
