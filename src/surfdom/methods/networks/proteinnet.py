"""ProteinNet: the pooled layer of a network that learns, without labels, to align point clouds."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from surfdom.datatypes.mesh import Mesh
from surfdom.methods.base import Description, Examples
from surfdom.methods.networks import training
from surfdom.methods.sampling import minimum_bounding_sphere, poisson_disk_samples
from surfdom.methods.vectors import VectorMethod

POINTS = 2048
BATCH = 16
JITTER = 0.005  # of the bounding sphere's radius


def _blocks(*sizes: int) -> nn.Sequential:
    return nn.Sequential(
        *(layer for a, b in pairwise(sizes) for layer in (nn.Linear(a, b), nn.BatchNorm1d(b), nn.Tanh()))
    )


class PtNet(training.Network):
    def __init__(self) -> None:
        super().__init__()
        self.convolutions = _blocks(3, 32, 64, 512)  # of width 1, so each is a dense layer on every point
        self.dense = _blocks(512, 256, 128).append(nn.Linear(128, 9))

    def descriptor(self, clouds: Tensor) -> Tensor:
        # The last tanh is monotonic, so it gives the same after pooling, on far fewer values.
        features = self.convolutions[:-1](clouds.flatten(0, 1)).unflatten(0, clouds.shape[:2])
        return torch.tanh(features.max(dim=1).values)

    def forward(self, clouds: Tensor) -> Tensor:
        return self.dense(self.descriptor(clouds)).unflatten(1, (3, 3))

    def loss(self, *batch: Tensor) -> Tensor:
        return alignment_loss(batch[0], self(batch[0]))


def alignment_loss(clouds: Tensor, matrices: Tensor) -> Tensor:
    """One minus the cosine between each point and its image, plus the squared size of M Mᵀ − I."""
    cosines = functional.cosine_similarity(clouds, clouds @ matrices, dim=2)
    defects = matrices @ matrices.mT - torch.eye(3, device=clouds.device)
    return 1 - cosines.mean() + defects.square().sum(dim=(1, 2)).mean()


class ProteinNet(VectorMethod):
    network: PtNet

    def describe(self, mesh: Mesh) -> Description:
        points = poisson_disk_samples(mesh, POINTS, self.seed)
        centre, radius = minimum_bounding_sphere(points)
        return {"points": ((points - centre) / radius).astype(np.float32)}

    def learn(self, examples: Examples, folder: Path, checkpoints: Path) -> None:
        clouds = np.array([item["points"] for item in examples.descriptions])

        def batches(indices: np.ndarray, rng: np.random.Generator) -> Iterator[Sequence[np.ndarray]]:
            for batch in training.in_batches(indices, BATCH, rng):
                yield (clouds[batch] + rng.uniform(-JITTER, JITTER, clouds[batch].shape).astype(np.float32),)

        parts = training.split(examples, self.seed)
        training.train(
            PtNet, batches, parts, self.options["epochs"], self.seed, "proteinnet", folder, checkpoints
        )

    def load(self, folder: Path) -> None:
        self.network = PtNet()
        training.load_weights(self.network, folder, "proteinnet")

    def vector(self, description: Description) -> np.ndarray:
        return self.network.descriptor(torch.tensor(description["points"])[None])[0].numpy()
