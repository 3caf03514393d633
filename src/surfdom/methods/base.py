"""The one interface behind which every retrieval method stands."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from surfdom.datatypes.mesh import Mesh

Description = dict[str, np.ndarray]


@dataclass(frozen=True)
class Examples:
    """What a method learns from: the collection without labels, or the training set with them."""

    descriptions: Sequence[Description]
    labels: Sequence[int] | None = None
    proteins: Sequence[int] | None = None  # validation holds out whole proteins


@dataclass
class Method(ABC):
    """Describe each mesh, optionally learn a model from descriptions, then compare descriptions.

    `options` holds every option that the registry lists for the method. An instance is pickled to worker
    processes before any model is loaded.
    """

    track: str
    seed: int
    options: Mapping[str, Any]

    @abstractmethod
    def describe(self, mesh: Mesh) -> Description:
        """Summarise one mesh without any model. The result is cached by the mesh's content."""

    def as_query(self, description: Description) -> Any:
        """Work on a query that would otherwise be repeated for every batch of targets."""
        return description

    @abstractmethod
    def compare(self, queries: Sequence[Any], targets: Sequence[Description]) -> np.ndarray:
        """Dissimilarities, a row per query. The queries have been through `as_query`.

        Targets arrive in batches, from several threads at once. A value may depend on its own pair only.
        """

    def learn(self, examples: Examples, folder: Path, checkpoints: Path) -> None:
        """Write a model to `folder`. `checkpoints` outlives a killed run and belongs to these examples."""
        raise NotImplementedError(f"{type(self).__name__} learns nothing")

    def load(self, folder: Path) -> None:
        """Take up the model that `learn` wrote, before `compare`."""
        raise NotImplementedError(f"{type(self).__name__} has no model")
