"""Closed meshes whose geometry is known."""

import numpy as np
from scipy.spatial import ConvexHull

from surfdom.common.mesh import Mesh


def sphere(radius=10.0, points=2000, centre=(0, 0, 0)):
    index = np.arange(points) + 0.5
    z = 1 - 2 * index / points
    angle = np.pi * (1 + 5**0.5) * index
    unit = np.column_stack([np.sqrt(1 - z**2) * np.cos(angle), np.sqrt(1 - z**2) * np.sin(angle), z])
    faces = ConvexHull(unit).simplices.astype(np.int32)
    inward = np.linalg.det(unit[faces]) < 0
    faces[inward] = faces[inward, ::-1]
    return Mesh((radius * unit + centre).astype(np.float32), faces)


def lumpy(seed=0, radius=14.0, points=4000):
    """A star-shaped blob without any symmetry, about the size of a small domain."""
    rng = np.random.default_rng(seed)
    ball = sphere(1.0, points)
    bumps = rng.normal(size=(40, 3))
    bumps /= np.linalg.norm(bumps, axis=1, keepdims=True)
    heights = np.exp(20 * (ball.vertices @ bumps.T - 1)) @ rng.uniform(-0.2, 0.25, len(bumps))
    return Mesh((ball.vertices * radius * (1 + heights[:, None])).astype(np.float32), ball.faces)
