"""The control that knows size and nothing else."""

from collections.abc import Sequence

import numpy as np

from surfdom.datatypes.mesh import Mesh
from surfdom.methods.base import Description, Method


class Volume(Method):
    def describe(self, mesh: Mesh) -> Description:
        return {"log_volume": np.log(np.array([mesh.volume]))}

    def compare(self, queries: Sequence[Description], targets: Sequence[Description]) -> np.ndarray:
        rows, columns = (np.concatenate([item["log_volume"] for item in side]) for side in (queries, targets))
        return np.abs(rows[:, None] - columns)
