"""Moving a mesh at random, so that its frame says nothing of where it came from."""

import numpy as np

from surfdom.datatypes.mesh import Mesh

_REACH = 50.0  # Å along each axis


def random_motion(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A rotation, and the place to which the mesh's centre goes."""
    from scipy.spatial.transform import Rotation

    return Rotation.from_quat(rng.normal(size=4)).as_matrix(), rng.uniform(-_REACH, _REACH, 3)


def placed(mesh: Mesh, rotation: np.ndarray, centre: np.ndarray) -> Mesh:
    return mesh.moved(rotation, centre - rotation @ mesh.vertices.mean(axis=0, dtype=float))
