"""What methods with one vector per surface share."""

import numpy as np
from scipy.spatial.distance import cdist


def unit_length(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1.0)


def euclidean(queries: list[np.ndarray], targets: list[np.ndarray]) -> np.ndarray:
    return cdist(np.array(queries), np.array(targets))
