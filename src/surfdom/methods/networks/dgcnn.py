"""A dynamic graph network, trained as a classifier, whose last hidden layer describes a surface."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor, nn
from torch.nn import functional

from surfdom.datatypes.mesh import Mesh
from surfdom.methods.base import Description, Examples
from surfdom.methods.networks import training
from surfdom.methods.sampling import area_samples, principal_axes
from surfdom.methods.vectors import VectorMethod

POINTS, NEIGHBOURS = 512, 16
STORED_POINTS = 4096  # training draws a fresh 512 from these each time
LENGTH_UNIT = 20.0  # Å
BATCH = 12
WOBBLE = 0.15  # radians about each axis, in training: relatives' axes differ a little
HALF_TURNS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], np.float32)
_SLOPE = 0.2


class DynamicEdgeConv(nn.Module):
    """The maximum, over a point's nearest neighbours in feature space, of a layer applied to both."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.own, self.neighbour = nn.Linear(inputs, outputs), nn.Linear(inputs, outputs, bias=False)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, features: Tensor) -> Tensor:
        clouds, points, _ = features.shape
        with torch.no_grad():
            closeness = 2 * features @ features.mT - features.square().sum(2)[:, None]
            nearest = closeness.topk(NEIGHBOURS, sorted=False).indices
            nearest += points * torch.arange(clouds, device=features.device)[:, None, None]
        # The layer is linear in each half of its input, so it can be applied to points instead of edges.
        flat = features.flatten(0, 1)
        strongest = functional.embedding_bag(nearest.flatten(0, 1), self.neighbour(flat), mode="max")
        return functional.leaky_relu(self.norm(self.own(flat) + strongest), _SLOPE).unflatten(
            0, (clouds, points)
        )


class GraphNet(training.Network):
    def __init__(self, classes: int = 0, is_aligned: bool = True) -> None:
        """Without classes it has no last layer, as when it is used for retrieval."""
        super().__init__()
        self.is_aligned = is_aligned
        if is_aligned:
            self.register_buffer("aligned", torch.ones(1))  # tells a stored model from one of any pose
        self.layers = nn.ModuleList(DynamicEdgeConv(*pair) for pair in pairwise((3, 64, 64, 128, 256)))
        self.joining = DynamicEdgeConv(512, 512)
        self.blocks = nn.Sequential(
            *(
                layer
                for a, b in pairwise((1024, 512, 256))
                for layer in (nn.Linear(a, b), nn.BatchNorm1d(b), nn.LeakyReLU(_SLOPE), nn.Dropout(0.3))
            )
        )
        self.classifier = nn.Linear(256, classes) if classes else nn.Identity()

    def forward(self, clouds: Tensor) -> Tensor:
        features = [clouds]
        for layer in self.layers:
            features.append(layer(features[-1]))
        joined = self.joining(torch.cat(features[1:], 2))
        return self.classifier(self.blocks(torch.cat([joined.max(1).values, joined.mean(1)], 1)))

    def loss(self, *batch: Tensor) -> Tensor:
        return functional.cross_entropy(self(batch[0]), batch[1])


class Dgcnn(VectorMethod):
    network: GraphNet

    def describe(self, mesh: Mesh) -> Description:
        points, _ = area_samples(mesh, STORED_POINTS, self.seed)
        return {"points": ((points - points.mean(axis=0)) / LENGTH_UNIT).astype(np.float32)}

    def learn(self, examples: Examples, folder: Path, checkpoints: Path) -> None:
        clouds = np.array([_aligned(item["points"]) for item in examples.descriptions])
        labels = np.array(examples.labels)

        def batches(indices: np.ndarray, rng: np.random.Generator) -> Iterator[Sequence[np.ndarray]]:
            for batch in training.in_batches(indices, BATCH, rng):
                wobbles = Rotation.from_rotvec(rng.normal(0, WOBBLE, (len(batch), 3))).as_matrix()
                turns = wobbles.astype(np.float32) * rng.choice(HALF_TURNS, len(batch))[:, None]
                yield clouds[batch][:, rng.permutation(STORED_POINTS)[:POINTS]] @ turns, labels[batch]

        def build() -> GraphNet:
            return GraphNet(int(labels.max()) + 1)

        parts = training.split(examples, self.seed)
        training.train(build, batches, parts, self.options["epochs"], self.seed, "dgcnn", folder, checkpoints)

    def load(self, folder: Path) -> None:
        self.network = GraphNet(is_aligned="aligned" in training.stored_weights(folder, "dgcnn"))
        training.load_weights(self.network, folder, "dgcnn")

    def vector(self, description: Description) -> np.ndarray:
        points = description["points"]
        if not self.network.is_aligned:
            return self.network(torch.tensor(points[None, :POINTS]))[0].numpy()
        clouds = _aligned(points)[:POINTS] * HALF_TURNS[:, None]
        return self.network(torch.tensor(clouds)).mean(0).numpy()


def _aligned(points: np.ndarray) -> np.ndarray:
    return (points @ principal_axes(points)).astype(np.float32)
