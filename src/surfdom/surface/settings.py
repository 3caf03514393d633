"""How a surface is made, and the voxel grid that follows from it."""

import math
from dataclasses import dataclass

import numpy as np

MIN_SCALE = 2.0  # below it the volume is badly inflated
_MARGIN = 2.5


@dataclass(frozen=True)
class SurfaceSettings:
    engine: str
    probe_radius: float
    scale: float
    max_box: int | None

    @property
    def padding(self) -> float:
        """How far the grid reaches beyond the atoms, in Å."""
        return self.probe_radius + _MARGIN

    def scale_for(self, extent: np.ndarray) -> float:
        """Voxels per Å for atoms of this extent, under the challenge's cap on the grid's longest side."""
        box = math.floor(128 * self.scale * (extent.max() + 2 * self.padding) / 127)
        if self.max_box is None or box <= self.max_box:
            return self.scale
        return max(self.scale * self.max_box / box, min(MIN_SCALE, self.scale))

    def voxels_for(self, extent: np.ndarray) -> float:
        return float(np.prod((extent + 2 * self.padding) * self.scale_for(extent)))
