"""APPFD-FK-GMM: local point-pair histograms, gathered into one Fisher vector."""

from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from surfdom.datatypes.mesh import Mesh
from surfdom.methods.appfd.features import BINS, FEATURES, local_descriptors
from surfdom.methods.appfd.fisher import Mixture
from surfdom.methods.base import Description, Examples
from surfdom.methods.models import MODEL_FILE, load_arrays, save_arrays
from surfdom.methods.sampling import area_samples
from surfdom.methods.vectors import VectorMethod

POINTS = 3500
COMPONENTS = 10
MAX_FITTED_PATCHES = 100_000


class Appfd(VectorMethod):
    mixture: Mixture

    def describe(self, mesh: Mesh) -> Description:
        return {"patches": local_descriptors(*area_samples(mesh, POINTS, self.seed))}

    def learn(self, examples: Examples, folder: Path, checkpoints: Path) -> None:
        from sklearn.mixture import GaussianMixture

        rng, quota = (
            np.random.default_rng(self.seed),
            max(1, MAX_FITTED_PATCHES // len(examples.descriptions)),
        )
        patches = np.concatenate([rng.permutation(item["patches"])[:quota] for item in examples.descriptions])
        with threadpool_limits(1):
            fitted = GaussianMixture(COMPONENTS, covariance_type="diag", max_iter=300, random_state=self.seed)
            fitted.fit(patches.astype(float))
        mixture = Mixture(fitted.weights_, fitted.means_, fitted.covariances_)
        save_arrays(folder / MODEL_FILE, vars(mixture), "appfd")

    def load(self, folder: Path) -> None:
        table = (COMPONENTS, BINS * FEATURES)
        shapes = {"weights": table[:1], "means": table, "variances": table}
        arrays = load_arrays(folder / MODEL_FILE, "appfd", shapes)
        self.mixture = Mixture(*(arrays[name] for name in shapes))

    def vector(self, description: Description) -> np.ndarray:
        return self.mixture.fisher_vector(description["patches"])
