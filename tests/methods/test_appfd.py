import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax
from scipy.stats import norm
from shapes import lumpy, random_motion, scaled

from surfdom.methods.appfd.features import local_descriptors, pair_features
from surfdom.methods.appfd.fisher import Mixture
from surfdom.methods.base import Examples
from surfdom.methods.registry import create_method
from surfdom.methods.sampling import area_samples


def test_one_pair_by_hand():
    first, second = ((0.0, 0.0, 0.0), (0.0, 0.0, 1.0)), ((2.0, 0.0, 0.0), (0.48, 0.6, 0.64))
    # The frame at the first point is u = z, v = -y, w = x.
    expected = [-1, 0.6, np.arctan2(0.48, 0.64), -0.6, 0, 2]
    for pair in (first + second, second + first):
        assert pair_features(*pair, (3.0, 4.0, 0.0), (-1.0, 0.0, 0.0)) == pytest.approx(expected, abs=2e-5)


@settings(max_examples=3)
@given(st.integers(0, 1000))
def test_pose_and_size_do_not_matter(seed):
    blob = lumpy(seed)
    one, other = (
        local_descriptors(*area_samples(m, 1000, 0))
        for m in (blob, scaled(blob, 3).moved(*random_motion(seed)))
    )
    assert one.reshape(-1, 6, 35).sum(axis=2) == pytest.approx(1, abs=1e-5)
    assert one.mean(axis=0) == pytest.approx(other.mean(axis=0), abs=1e-4)


def test_the_fisher_vector_against_numerical_gradients():
    rng = np.random.default_rng(0)
    samples, values = rng.normal(size=(30, 4)), np.r_[rng.normal(size=3 + 12), rng.uniform(0.5, 2, 12)]

    def parts(values):
        return softmax(values[:3]), values[3:15].reshape(3, 4), values[15:].reshape(3, 4)

    def likelihood(values):
        weights, means, deviations = parts(values)
        return logsumexp(
            np.log(weights) + norm.logpdf(samples[:, None], means, deviations).sum(axis=2), axis=1
        ).mean()

    numerical = (
        np.array([likelihood(values + step) - likelihood(values - step) for step in 1e-5 * np.eye(27)]) / 2e-5
    )
    weights, means, deviations = parts(values)
    per_mean = (deviations / np.sqrt(weights)[:, None]).ravel()
    expected = numerical * np.r_[weights**-0.5, per_mean, per_mean / np.sqrt(2)]
    mixture = Mixture(weights, means, deviations**2)
    assert mixture.gradients(samples) == pytest.approx(expected, abs=1e-6)
    assert mixture.fisher_vector(samples) == pytest.approx(
        expected / np.sqrt(abs(expected) * abs(expected).sum()), abs=1e-5
    )


def test_the_vector_has_the_papers_length(tmp_path):
    method = create_method("appfd")
    descriptions = [method.describe(lumpy(seed)) for seed in range(2)]
    method.learn(Examples(descriptions), tmp_path, tmp_path)
    method.load(tmp_path)
    assert method.vector(descriptions[0]).shape == (4210,)
