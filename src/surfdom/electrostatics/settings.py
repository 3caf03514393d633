"""How the potential is solved and sampled, and the APBS grid that follows from it."""

from dataclasses import dataclass

import numpy as np

BYTES_PER_POINT = 250
_STEP = 32  # APBS's multigrid wants 32 k + 1 points a side
_CLEARANCE = 1.0  # Å between the outermost sample and the wall


@dataclass(frozen=True)
class Box:
    """A fine grid around the surface, inside a coarse one that supplies its boundary values."""

    points: np.ndarray
    spacing: np.ndarray
    coarse_lengths: np.ndarray
    is_coarsened: bool

    @property
    def lengths(self) -> np.ndarray:
        return self.spacing * (self.points - 1)

    @property
    def coarse_points(self) -> np.ndarray:
        steps = np.maximum(np.ceil(self.coarse_lengths / (2.0 * _STEP)), 2)
        return np.minimum(_STEP * steps + 1, self.points + _STEP * (not self.is_coarsened)).astype(int)

    @property
    def memory_mb(self) -> float:
        return float(self.points.prod() + self.coarse_points.prod() / 4) * BYTES_PER_POINT / 1e6


@dataclass(frozen=True)
class ElectrostaticsSettings:
    sampler: str
    ionic_strength: float
    protein_dielectric: float
    solvent_dielectric: float
    grid_spacing: float
    sampling_offset: float
    max_memory_mb: int

    def box_for(self, atoms_extent: np.ndarray, samples_extent: np.ndarray) -> Box:
        """pdb2pqr's lattice for these atoms, cut down to the samples and coarsened if memory demands it.

        Potentials at a surface depend strongly on where the lattice's nodes fall, so the nodes are kept.
        """
        needed = samples_extent + 2 * _CLEARANCE
        coarse = np.maximum(1.7 * atoms_extent, needed)
        fine = np.clip(atoms_extent + 20.0, needed, coarse)
        wanted = np.floor(fine / self.grid_spacing + 0.5)
        steps = np.maximum(np.floor((wanted - 1) / _STEP + 0.5), 1)

        def trimmed(is_coarsened: bool) -> Box:
            kept = np.minimum(np.ceil(steps * needed / fine), steps)
            return Box((_STEP * kept + 1).astype(int), fine / (_STEP * steps), coarse, is_coarsened)

        box = trimmed(False)
        while box.memory_mb > self.max_memory_mb and steps.max() > 1:
            steps[np.argmax((steps - 1) / fine)] -= 1
            box = trimmed(True)
        return box
