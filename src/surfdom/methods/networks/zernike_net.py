"""Pair networks on 3D Zernike descriptors: the Extractor and the end-to-end model."""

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
from surfdom.methods.zernike import INDICES, Zernike

ENCODER, HEAD = (250, 200, 150), (100, 50)
SIZES = 5  # inputs after the invariants: area, volume and three extents
PAIRS_PER_EXAMPLE = 16
BATCH = 128
NOISE = 1.0  # standard deviations of each input, added in training
SIZE_WEIGHT = 0.2  # at the start, against the invariants, which have unit length
HEAD_SHARE = 0.25  # the networks learn their training classes by heart, so they only correct the distance


def _layers(*sizes: int) -> nn.Sequential:
    return nn.Sequential(*(layer for pair in pairwise(sizes) for layer in (nn.Linear(*pair), nn.ReLU())))


class PairModel(nn.Module):
    """The logit that two surfaces are of one class. With a comparator it is the Extractor."""

    def __init__(self, inputs: int, has_comparator: bool) -> None:
        super().__init__()
        self.has_comparator = has_comparator
        self.encoder = _layers(inputs, *ENCODER)
        self.head = _layers(2 * ENCODER[-1] + 2 * has_comparator, *HEAD).append(nn.Linear(HEAD[-1], 1))

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        a, b = self.encoder(first), self.encoder(second)
        if not self.has_comparator:
            return self.head(torch.cat([a, b], 1))[:, 0]
        distances = [functional.pairwise_distance(a, b, eps=0), 1 - functional.cosine_similarity(a, b)]
        return self.head(torch.cat([torch.stack(distances, 1), (a - b).abs(), a * b], 1))[:, 0]


class Distance(nn.Module):
    """The same logit, from a weighted Euclidean distance that starts as that of `3dzd` with the sizes."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.gains = nn.Parameter(torch.zeros(inputs))
        self.line = nn.Parameter(torch.tensor([-0.6, 1.0]))

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        weights = torch.exp(5 * self.gains)
        weights = torch.cat([weights[:-SIZES], SIZE_WEIGHT * weights[-SIZES:]])
        squared = ((first - second) * weights).square().sum(1)
        return 10 * self.line[0] - 2.5 * self.line[1] * torch.log(squared + 1e-3)


class PairModels(training.Network):
    """The Extractor, and for the potential also the end-to-end model. They share no weights."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, mean: np.ndarray, deviation: np.ndarray) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(mean, dtype=torch.float32))
        self.register_buffer("deviation", torch.tensor(deviation, dtype=torch.float32))
        kinds = (True,) if len(mean) <= len(INDICES) + SIZES else (True, False)
        self.models = nn.ModuleList(PairModel(len(mean), has_comparator) for has_comparator in kinds)
        self.distance = Distance(len(mean)) if len(mean) % len(INDICES) else None

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        a, b = ((side - self.mean) / self.deviation for side in (first, second))
        if self.training:
            a, b = (side + NOISE * torch.randn_like(side) for side in (a, b))
        logits = torch.stack([model(a, b) for model in self.models])
        return logits if self.distance is None else self.distance(first, second) + HEAD_SHARE * logits

    def loss(self, *batch: Tensor) -> Tensor:
        first, second, is_same = batch
        logits = self(first, second)
        return functional.binary_cross_entropy_with_logits(logits, is_same.float().expand_as(logits))


class ZernikeNet(Zernike):
    network: PairModels

    def describe(self, mesh: Mesh) -> Description:
        variances = np.linalg.eigvalsh(np.cov(mesh.vertices.T, aweights=mesh.vertex_areas))
        return {**super().describe(mesh), "sizes": np.log1p(np.abs([mesh.area, mesh.volume, *variances]))}

    def vector(self, description: Description) -> np.ndarray:
        return _inputs(description)[: len(self.network.mean)]

    def learn(self, examples: Examples, folder: Path, checkpoints: Path) -> None:
        vectors = np.array([_inputs(item) for item in examples.descriptions], np.float32)
        labels, parts = np.array(examples.labels), training.split(examples, self.seed)
        known = vectors[parts[0]]

        def batches(indices: np.ndarray, rng: np.random.Generator) -> Iterator[Sequence[np.ndarray]]:
            for pairs in training.in_batches(_balanced_pairs(indices, parts[0], labels, rng), BATCH, rng):
                yield vectors[pairs[:, 0]], vectors[pairs[:, 1]], labels[pairs[:, 0]] == labels[pairs[:, 1]]

        def build() -> PairModels:
            return PairModels(known.mean(axis=0), known.std(axis=0) + 1e-3)

        training.train(
            build, batches, parts, self.options["epochs"], self.seed, self._kind, folder, checkpoints
        )

    def load(self, folder: Path) -> None:
        size = len(INDICES) * (3 if self.track == "electro" else 1)
        # A stored model says by its width whether it reads the sizes.
        size += SIZES * (np.size(training.stored_weights(folder, self._kind).get("mean", ())) != size)
        self.network = PairModels(np.zeros(size), np.ones(size))
        training.load_weights(self.network, folder, self._kind)
        self.network.double()

    def compare(self, queries: Sequence[Description], targets: Sequence[Description]) -> np.ndarray:
        """The chance that a pair is of different classes, averaged over the models and both orders."""
        rows = torch.tensor(np.array([query["vector"] for query in queries]))
        columns = torch.tensor(np.array([self.vector(target) for target in targets]))
        first, second = rows.repeat_interleave(len(columns), 0), columns.repeat(len(rows), 1)
        logits = torch.cat([self.network(first, second), self.network(second, first)])
        return torch.sigmoid(-logits).mean(0).reshape(len(rows), -1).numpy()

    @property
    def _kind(self) -> str:
        return f"3dzd-net ({self.track})"


def _inputs(description: Description) -> np.ndarray:
    return np.concatenate([description["invariants"], description["sizes"]])


def _balanced_pairs(
    indices: np.ndarray, partners: np.ndarray, labels: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """For each index, as many partners of its own class as of others, in either order."""
    pairs = []
    for index in indices:
        is_same = labels[partners] == labels[index]
        for pool in (partners[is_same & (partners != index)], partners[~is_same]):
            pairs += [
                (index, other) for other in rng.choice(pool if len(pool) else [index], PAIRS_PER_EXAMPLE // 2)
            ]
    return rng.permuted(np.array(pairs), axis=1)
