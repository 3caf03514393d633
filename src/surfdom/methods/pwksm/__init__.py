"""Projected wave kernel signature maps."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from surfdom.cache.kernels import kernel
from surfdom.datatypes.mesh import Mesh
from surfdom.methods.base import Description, Method
from surfdom.methods.pwksm.projection import conformal_sphere, planar_maps
from surfdom.methods.pwksm.remeshing import light_copy, sphere_like_skin
from surfdom.methods.pwksm.spectrum import wave_kernel_signature


class Pwksm(Method):
    def describe(self, mesh: Mesh) -> Description:
        surface = light_copy(mesh, self.options["vertices"])
        skin = sphere_like_skin(surface)
        signature = wave_kernel_signature(surface)[KDTree(surface.vertices).query(skin.vertices)[1]]
        return {"maps": cumulative_maps(planar_maps(conformal_sphere(skin), signature))}

    def compare(self, queries: Sequence[Description], targets: Sequence[Description]) -> np.ndarray:
        return np.array([[map_scores(q["maps"], t["maps"]).min() for t in targets] for q in queries])


def cumulative_maps(maps: np.ndarray) -> np.ndarray:
    """By map, energy and point. Between two distributions, the earth mover's distance is then a plain L1."""
    points = np.cumsum(maps, axis=-1).reshape(len(maps), -1, maps.shape[-1])
    return np.ascontiguousarray(points.swapaxes(1, 2), np.float32)


@kernel(fastmath=True)
def map_scores(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """For each pair of maps, the mean of the two sums of every point's distance to its best match."""
    scores = np.zeros((len(ours), len(theirs)))
    energies, count = theirs.shape[1:]
    distances, best_back = np.empty(count, np.float32), np.empty(count, np.float32)
    for row in range(len(ours)):
        for column in range(len(theirs)):
            one, other = ours[row], theirs[column]
            best_back[:] = energies
            for point in range(one.shape[1]):
                distances[:] = 0
                for at in range(0, energies, 4):  # four at once, to pass over `distances` less often
                    a, b, c, d = one[at, point], one[at + 1, point], one[at + 2, point], one[at + 3, point]
                    for partner in range(count):
                        distances[partner] += (
                            abs(a - other[at, partner]) + abs(b - other[at + 1, partner])
                        ) + (abs(c - other[at + 2, partner]) + abs(d - other[at + 3, partner]))
                for partner in range(count):
                    best_back[partner] = min(best_back[partner], distances[partner])
                scores[row, column] += distances.min() / 2
            scores[row, column] += best_back.astype(np.float64).sum() / 2
    return scores
