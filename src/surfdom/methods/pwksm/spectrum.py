"""The wave kernel signature (Aubry, Schlickewei and Cremers, ICCV Workshops 2011)."""

from typing import Any

import numpy as np
import robust_laplacian
from scipy.sparse.linalg import eigsh

from surfdom.datatypes.mesh import Mesh

EIGENPAIRS = 100
ENERGIES = 48
_BAND_WIDTH = 0.07  # of the range of log eigenvalues


def laplacian(mesh: Mesh) -> tuple[Any, Any]:
    """The stiffness and mass matrices."""
    return robust_laplacian.mesh_laplacian(mesh.vertices.astype(float), mesh.faces)


def eigenpairs(mesh: Mesh, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The smallest eigenvalues of the Laplace-Beltrami operator, and their functions as columns."""
    stiffness, mass = laplacian(mesh)
    start = np.random.default_rng(0).normal(size=len(mesh.vertices))
    values, vectors = eigsh(
        stiffness, min(count, len(start) // 2), mass, sigma=-1 / mesh.area, v0=start, tol=1e-6
    )
    order = np.argsort(values)
    return values[order], vectors[:, order]


def wave_kernel_signature(mesh: Mesh) -> np.ndarray:
    """For each vertex, a distribution over energies that span the mesh's own spectrum."""
    values, vectors = eigenpairs(mesh, EIGENPAIRS + 1)
    moving = values > 1e-6 * values[-1]  # each piece adds one constant function
    logs = np.log(values[moving])
    width = _BAND_WIDTH * (logs[-1] - logs[0])
    energies = np.linspace(logs[0] + 2 * width, logs[-1] - 2 * width, ENERGIES)
    bands = np.exp(-(((energies - logs[:, None]) / width) ** 2) / 2)
    signature = vectors[:, moving] ** 2 @ (bands / bands.sum(axis=0)) + 1e-30
    return signature / signature.sum(axis=1, keepdims=True)
