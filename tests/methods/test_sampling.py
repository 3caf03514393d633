import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls
from scipy.spatial.distance import pdist
from shapes import sphere, torus

from surfdom.methods.sampling import area_samples, minimum_bounding_sphere, poisson_disk_samples


def test_samples_follow_area():
    points, _ = area_samples(torus(12, 5), 20_000, 0)
    outer_share = np.mean(np.linalg.norm(points[:, :2], axis=1) > 12)
    assert outer_share == pytest.approx(0.5 + 5 / (12 * np.pi), abs=0.01)


def test_poisson_disk_samples_keep_their_distance():
    points = poisson_disk_samples(sphere(10), 2048, 0)
    densest_packing = np.sqrt(2 * 4 * np.pi * 100 / 2048 / np.sqrt(3))
    assert len(points) == 2048
    assert pdist(points).min() > 0.6 * densest_packing


@given(st.integers(0, 1000), st.integers(2, 300))
def test_the_bounding_sphere_is_the_smallest(seed, count):
    points = np.random.default_rng(seed).normal(size=(count, 3))
    centre, radius = minimum_bounding_sphere(points)
    distances = np.linalg.norm(points - centre, axis=1)
    assert distances.max() == pytest.approx(radius)
    # It is, exactly when its centre lies among the points that touch it.
    touching = points[distances > radius - 1e-7]
    assert nnls(np.vstack([touching.T, np.ones(len(touching))]), np.r_[centre, 1])[1] < 1e-7
