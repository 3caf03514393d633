"""A potential map, and trilinear sampling of it."""

import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from surfdom.errors import ProgramError


@dataclass(frozen=True)
class PotentialMap:
    path: Path
    origin: np.ndarray
    spacing: np.ndarray
    values: np.ndarray  # kT/e

    @classmethod
    def read(cls, path: Path) -> "PotentialMap":
        """Open APBS's binary OpenDX: a text header, then doubles with z varying fastest."""
        with path.open("rb") as stream:
            start = stream.read(4096)
        end = re.search(rb"data follows\s*?\n", start)
        if end is None:
            raise ProgramError("APBS wrote a map without a header; is the disk full?")
        header = start[: end.end()].decode()

        def numbers(keyword: str) -> np.ndarray:
            return np.array(re.findall(rf"{keyword}\s+(\S+)\s+(\S+)\s+(\S+)", header), float)

        shape = numbers("gridpositions counts")[0].astype(int)
        if path.stat().st_size < end.end() + 8 * shape.prod():
            raise ProgramError("APBS wrote only part of its map; is the disk full?")
        values = np.memmap(path, np.float64, "r", end.end(), tuple(shape))
        return cls(path, numbers("origin")[0], np.diag(numbers("delta")), values)

    def check_covers(self, points: np.ndarray) -> None:
        index = (points - self.origin) / self.spacing
        outside = np.count_nonzero(~((index >= 0) & (index <= np.array(self.values.shape) - 1)).all(axis=1))
        if outside:
            raise ProgramError(f"{outside} vertices lie outside APBS's grid")

    def sample(self, points: np.ndarray) -> np.ndarray:
        self.check_covers(points)
        index = (points - self.origin) / self.spacing
        base = np.minimum(index.astype(int), np.array(self.values.shape) - 2)
        weights = np.stack([1 - (index - base).T, (index - base).T])
        flat, first = np.asarray(self.values).ravel(), np.ravel_multi_index(tuple(base.T), self.values.shape)
        result = np.zeros(len(points))
        for x, y, z in product((0, 1), repeat=3):
            corner = flat[first + np.ravel_multi_index((x, y, z), self.values.shape)]
            result += weights[x, 0] * weights[y, 1] * weights[z, 2] * corner
        return result
