"""What methods with one vector per surface share."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from surfdom.methods.base import Description, Method


class VectorMethod(Method):
    """Compares by Euclidean distance."""

    @abstractmethod
    def vector(self, description: Description) -> np.ndarray: ...

    def as_query(self, description: Description) -> Description:
        return {"vector": self.vector(description)}

    def compare(self, queries: Sequence[Description], targets: Sequence[Description]) -> np.ndarray:
        return cdist([query["vector"] for query in queries], [self.vector(target) for target in targets])


def unit_length(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1.0)
