import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import eval_jacobi, sph_harm_y
from shapes import lumpy, random_motion, scaled, sphere

from surfdom.api import compare
from surfdom.datatypes.mesh import Mesh
from surfdom.methods.zernike import INDICES, descriptor, invariants


def radial(n, degree, r):
    return np.sqrt(2 * n + 3) * r**degree * eval_jacobi((n - degree) // 2, 0, degree + 0.5, 2 * r**2 - 1)


def test_invariants_match_scipys_special_functions():
    rng = np.random.default_rng(0)
    points, weights = rng.uniform(-0.57, 0.57, (50, 3)), rng.random(50)
    r = np.linalg.norm(points, axis=1)
    angles = np.arccos(points[:, 2] / r), np.arctan2(points[:, 1], points[:, 0])
    expected = [
        np.linalg.norm([weights * radial(n, d, r) @ sph_harm_y(d, m, *angles) for m in range(-d, d + 1)])
        for n, d in INDICES
    ]
    assert len(expected) == 121
    assert invariants(points, weights[None])[0] == pytest.approx(expected, rel=1e-6)


def test_a_solid_unit_ball_has_one_moment():
    radii, weights = np.polynomial.legendre.leggauss(16)
    radii, shell = (radii + 1) / 2, sphere(1.0, 4000).vertices.astype(float)
    volumes = np.repeat(2 * np.pi * weights * radii**2 / len(shell), len(shell))
    found = invariants(np.concatenate([radius * shell for radius in radii]), volumes[None])[0]
    assert found == pytest.approx([np.sqrt(4 * np.pi / 3)] + [0] * 120, abs=0.002)


def test_a_sphere_has_the_radial_functions_at_one_half():
    expected = np.array([abs(radial(n, 0, 0.5)) if degree == 0 else 0 for n, degree in INDICES])
    assert descriptor(sphere()) == pytest.approx(expected / np.linalg.norm(expected), abs=0.002)


@given(st.integers(0, 1000), st.floats(0.5, 3))
def test_pose_and_size_do_not_matter(seed, factor):
    blob = lumpy(seed, points=500)
    charged = Mesh(blob.vertices, blob.faces, blob.vertices[:, 0])
    assert descriptor(scaled(charged, factor).moved(*random_motion(seed))) == pytest.approx(
        descriptor(charged), abs=1e-4
    )


def test_the_potential_appends_its_two_parts():
    blob = lumpy()
    one, opposite = (
        descriptor(Mesh(blob.vertices, blob.faces, sign * (blob.vertices[:, 0] + 3))) for sign in (1, -1)
    )
    assert one.reshape(3, 121) == pytest.approx(opposite.reshape(3, 121)[[0, 2, 1]])
    assert one[:121] == pytest.approx(descriptor(blob))


def test_the_volume_control():
    assert compare(sphere(20), sphere(10), "volume") == pytest.approx(np.log(8))
