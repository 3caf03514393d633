"""3D Zernike descriptors of a surface and of its potential (Novotni and Klein, 2003)."""

import math
from functools import cache

import numpy as np
from numpy.polynomial import Legendre, Polynomial

from surfdom.datatypes.mesh import Mesh
from surfdom.methods.base import Description
from surfdom.methods.vectors import VectorMethod, unit_length

ORDER = 20
INDICES = [(n, degree) for n in range(ORDER + 1) for degree in range(n % 2, n + 1, 2)]
_POWERS = [(a, b) for b in range(ORDER // 2 + 1) for a in range(ORDER - 2 * b + 1)]  # of z and of r²
_CHUNK = 1024


class Zernike(VectorMethod):
    def describe(self, mesh: Mesh) -> Description:
        return {"invariants": descriptor(mesh)}

    def vector(self, description: Description) -> np.ndarray:
        return description["invariants"]


def descriptor(mesh: Mesh) -> np.ndarray:
    """121 invariants of the surface, followed by 242 of its positive and negative potential if it has one."""
    areas = mesh.vertex_areas / mesh.area
    points = mesh.vertices - areas @ mesh.vertices
    squared_radii = np.einsum("ij,ij->i", points, points)
    squared_scale = 4 * areas @ squared_radii
    weights = [np.where(squared_radii <= squared_scale, areas, 0)]
    if mesh.potential is not None:
        weights += [weights[0] * np.maximum(sign * mesh.potential, 0) for sign in (1, -1)]
    shape, *charged = invariants(points / np.sqrt(squared_scale), np.array(weights))
    return np.concatenate([unit_length(shape), unit_length(np.ravel(charged))])


def invariants(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row of weights, the norms over m of the moments (n, l, m), in the order of INDICES."""
    moments = np.einsum("imp,wmp->wim", _coefficients(), _power_sums(points, weights))
    squares = np.abs(moments) ** 2
    return np.sqrt(squares[..., 0] + 2 * squares[..., 1:].sum(axis=-1))


def _power_sums(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted sums of (x + iy)^m z^a r^2b, of which every Zernike function is a combination."""
    sums = np.zeros((len(weights) * 2 * (ORDER + 1), len(_POWERS)))
    for start in range(0, len(points), _CHUNK):
        x, y, z = np.ascontiguousarray(points[start : start + _CHUNK].T)
        around, along = _powers(x + 1j * y, ORDER), _powers(z, ORDER)
        outward = _powers(x * x + y * y + z * z, ORDER // 2)
        axial = np.concatenate([along[: ORDER - 2 * b + 1] * power for b, power in enumerate(outward)])
        weighted = weights[:, None, start : start + _CHUNK] * np.concatenate([around.real, around.imag])
        sums += weighted.reshape(len(sums), -1) @ axial.T
    real, imaginary = sums.reshape(len(weights), 2, ORDER + 1, -1).swapaxes(0, 1)
    return real + 1j * imaginary


def _powers(values: np.ndarray, highest: int) -> np.ndarray:
    powers = np.ones((highest + 1, len(values)), values.dtype)
    for exponent in range(highest):
        np.multiply(powers[exponent], values, out=powers[exponent + 1])
    return powers


@cache
def _coefficients() -> np.ndarray:
    """Each Zernike function over (x + iy)^m, as a polynomial in z and r²."""
    table = np.zeros((len(INDICES), ORDER + 1, len(_POWERS)))
    column = {powers: at for at, powers in enumerate(_POWERS)}
    legendre = [Legendre.basis(degree).convert(kind=Polynomial) for degree in range(ORDER + 1)]
    for row, (n, degree) in enumerate(INDICES):
        radial = _radial_polynomial(n, degree)
        for m in range(degree + 1):
            norm = math.sqrt((2 * degree + 1) / (4 * math.pi * math.perm(degree + m, 2 * m)))
            polar = legendre[degree].deriv(m).coef
            for a in range(degree - m, -1, -2):
                lowest = (degree - m - a) // 2
                columns = [column[a, lowest + b] for b in range(len(radial))]
                table[row, m, columns] += norm * polar[a] * radial
    return table


def _radial_polynomial(n: int, degree: int) -> np.ndarray:
    """sqrt(2n + 3) P_k^(0, l + 1/2)(2r² - 1), by rising powers of r²."""
    k = (n - degree) // 2
    rising = [math.gamma(k + b + degree + 1.5) / math.gamma(b + degree + 1.5) for b in range(k + 1)]
    terms = [(-1) ** (k - b) * math.comb(k, b) * rising[b] for b in range(k + 1)]
    return math.sqrt(2 * n + 3) * np.array(terms) / math.factorial(k)
