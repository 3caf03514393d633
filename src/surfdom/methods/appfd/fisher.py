"""Fisher vectors under a Gaussian mixture with diagonal covariances (Sánchez et al., IJCV 105:222, 2013)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from surfdom.methods.vectors import unit_length


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    def gradients(self, samples: np.ndarray) -> np.ndarray:
        """Of the mean log-likelihood, by weight logits, means and deviations, each over its Fisher scale."""
        x, precisions = samples.astype(float), 1 / self.variances
        constants = (
            np.log(self.weights) - (np.log(self.variances) + self.means**2 * precisions).sum(axis=1) / 2
        )
        shares = softmax(constants + x @ (self.means * precisions).T - x**2 @ precisions.T / 2, axis=1) / len(
            x
        )
        zeroth, first, second = shares.sum(axis=0)[:, None], shares.T @ x, shares.T @ x**2
        by_weight = zeroth - self.weights[:, None]
        by_mean = (first - zeroth * self.means) * np.sqrt(precisions)
        by_deviation = (
            (second - 2 * first * self.means + zeroth * self.means**2) * precisions - zeroth
        ) / np.sqrt(2)
        scale = np.sqrt(self.weights)[:, None]
        return np.concatenate([(part / scale).ravel() for part in (by_weight, by_mean, by_deviation)])

    def fisher_vector(self, samples: np.ndarray) -> np.ndarray:
        """With power and L2 normalisation."""
        gradients = self.gradients(samples)
        return unit_length(np.sign(gradients) * np.sqrt(np.abs(gradients)))
