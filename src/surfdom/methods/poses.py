"""Methods that also say where the query lies on the target."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surfdom.datatypes.mesh import Mesh
from surfdom.methods.base import Description, Method

_SCORES = ("dissimilarity", "p_value", "matched_share", "agreement", "potential_similarity")
COLUMNS = [*_SCORES, *(f"r{row}{column}" for row in "123" for column in "123"), "tx", "ty", "tz"]


@dataclass(frozen=True, eq=False)
class Match:
    """`rotation @ x + translation` takes the query onto the target."""

    dissimilarity: float
    p_value: float
    matched_share: float
    agreement: float
    potential_similarity: float  # NaN on the shape track
    rotation: np.ndarray
    translation: np.ndarray

    def row(self) -> np.ndarray:
        """In the order of COLUMNS."""
        return np.r_[[getattr(self, name) for name in _SCORES], self.rotation.ravel(), self.translation]

    @classmethod
    def from_row(cls, row: np.ndarray) -> "Match":
        scores = dict(zip(_SCORES, row[: len(_SCORES)].tolist(), strict=True))
        return cls(**scores, rotation=row[-12:-3].reshape(3, 3), translation=row[-3:])


class PoseMethod(Method):
    @abstractmethod
    def matches(self, queries: Sequence[Description], target: Description) -> list[Match]:
        """Each query's best pose on the target. The queries have been through `as_query`."""

    @abstractmethod
    def match_values(self, superposed: Mesh, target: Description) -> np.ndarray:
        """For each vertex of a mesh in the target's frame: 1 on its surface, falling to 0 away from it."""

    @abstractmethod
    def further_copies(self, query: Description, target: Description, match: Match) -> list[Match]:
        """Other places on the target where the query fits too."""

    @abstractmethod
    def distances(self, surface: Description, points: np.ndarray) -> np.ndarray:
        """Roughly how far points in a surface's own frame lie outside it, in Å."""

    @abstractmethod
    def surface(self, description: Description) -> Mesh:
        """To look at, where the mesh itself is gone."""

    def match(self, query: Description, target: Description) -> Match:
        return self.matches([query], target)[0]

    def rows(self, queries: Sequence[Description], targets: Sequence[Description]) -> np.ndarray:
        """By query, target and column."""
        return np.stack([[match.row() for match in self.matches(queries, target)] for target in targets], 1)

    def compare(self, queries: Sequence[Description], targets: Sequence[Description]) -> np.ndarray:
        return self.rows(queries, targets)[..., 0]
