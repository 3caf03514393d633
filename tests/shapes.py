"""Closed meshes whose geometry is known."""

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from surfdom.datatypes.mesh import Mesh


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


def torus(major=12.0, minor=5.0, steps=60):
    around, across = np.meshgrid(*[np.arange(steps) * 2 * np.pi / steps] * 2, indexing="ij")
    ring = major + minor * np.cos(across)
    vertices = np.stack([ring * np.cos(around), ring * np.sin(around), minor * np.sin(across)], -1).reshape(
        -1, 3
    )
    a = np.arange(steps**2).reshape(steps, steps)
    b, c, d = np.roll(a, -1, 0), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 1)
    return Mesh(vertices.astype(np.float32), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3).astype(np.int32))


def random_motion(seed):
    rng = np.random.default_rng(seed)
    return Rotation.from_quat(rng.normal(size=4)).as_matrix(), rng.uniform(-200, 200, 3)


def scaled(mesh, factor):
    return Mesh((mesh.vertices * factor).astype(np.float32), mesh.faces, mesh.potential)
