"""Train the network that tells the backbone from a surface. Usage: backbone.py WORK

It takes about 35 minutes on one core that has bfloat16 instructions.
"""

import sys
from pathlib import Path

import numpy as np
import surfaces
import torch
from network import Network
from safetensors.numpy import save_file
from scipy.ndimage import gaussian_filter

from surfdom.methods.base import Description
from surfdom.methods.fit.backbone import CHANNELS, FILE
from surfdom.methods.fit.packing import FIELD_STEP
from surfdom.methods.fit.voxels import SPACING, Voxels

STEPS, BATCH, WARM_UP = 9000, 4, 50
RATE, OTHER_RATE = 0.005, 0.003  # of the inner matrices, and of the rest
GROUPS = {"alpha carbons": [0], "helices": [1], "strands": [2], "directions": [3, 4, 5, 6, 7]}


def backbone_fields(alpha_carbons: np.ndarray, places: np.ndarray) -> torch.Tensor:
    """What the network should say at each place, as `surfdom.methods.fit.backbone` lists it."""
    padded, count = np.pad(alpha_carbons, ((2, 2), (0, 0)), "edge"), len(alpha_carbons)

    def apart(first: int, second: int) -> np.ndarray:
        return np.linalg.norm(padded[2 + first :][:count] - padded[2 + second :][:count], axis=1)

    is_joined = (apart(-1, 0) < 4.5) & (apart(0, 1) < 4.5)
    axis = np.where(is_joined[:, None], (padded[1:-3] + padded[2:-2] + padded[3:-1]) / 3, alpha_carbons)
    along = np.gradient(axis, axis=0)
    x, y, z = along.T * is_joined / (np.linalg.norm(along, axis=1) + 1e-6)
    helix = np.clip(7.6 - apart(-2, 2), 0, 1) * np.clip(6.6 - np.maximum(apart(-1, 2), apart(-2, 1)), 0, 1)
    strand = np.clip((apart(-2, 2) - 10.5) / 1.5, 0, 1)
    direction = np.array(
        [2 * x * y, 2 * x * z, 2 * y * z, x * x - y * y, (2 * z * z - x * x - y * y) / 3**0.5]
    )
    values = np.column_stack([0.7 * helix * is_joined, 1.2 * strand * is_joined, 1.2 / 2**0.5 * direction.T])

    def spread(points: np.ndarray, width: float) -> torch.Tensor:
        distances = torch.cdist(torch.tensor(places, dtype=torch.float32), torch.from_numpy(points))
        return distances.square_().mul_(-0.5 / width**2).clamp_(min=-30).exp_()

    density = 2.5 * (spread(alpha_carbons, 1.5).sum(1, keepdim=True) - 0.35)
    return torch.cat([density, spread(axis, 2.0) @ torch.from_numpy(values).float()], 1)


def example(domain: Description, rng: np.random.Generator | None) -> tuple[Voxels, torch.Tensor]:
    field, points = domain["field"] * np.float32(FIELD_STEP), domain["alpha_carbons"]
    if rng:
        field, points = _disguised(field, points, rng)
    voxels = Voxels.of(field)
    return voxels, backbone_fields(points.astype(np.float32), SPACING * voxels.places)


def _disguised(field: np.ndarray, points: np.ndarray, rng: np.random.Generator) -> tuple:
    """Turned and shifted. A few are shrunk or blurred, like other programs' surfaces and like maps."""
    order, flips, shift = rng.permutation(3), rng.random(3) < 0.5, rng.integers(0, 4, 3)
    flips[0] ^= (np.linalg.det(np.eye(3)[order]) < 0) != (flips.sum() % 2 == 1)  # never a mirror image
    field, points = field.transpose(order), points[:, order]
    points = np.where(flips, np.array(field.shape) - 1 - points, points) - shift
    field = np.flip(field, np.flatnonzero(flips))[shift[0] :, shift[1] :, shift[2] :]
    if rng.random() < 0.06:
        field = gaussian_filter(field, rng.uniform(0.6, 2), mode="nearest", truncate=2.5)
    return field + np.float32(rng.uniform(-0.3, 0.5) * (rng.random() < 0.2)), points


@torch.no_grad()
def correlations(network: Network, examples: list[tuple[Voxels, torch.Tensor]]) -> dict[str, float]:
    said, true = torch.cat([network(voxels) for voxels, _ in examples]), torch.cat([y for _, y in examples])
    return {
        name: round(float(np.corrcoef(said[:, columns].ravel(), true[:, columns].ravel())[0, 1]), 3)
        for name, columns in GROUPS.items()
    }


def main(work: Path) -> None:
    torch.manual_seed(0)
    rng, network, rows = np.random.default_rng(0), Network(CHANNELS), surfaces.domains()
    held_out = [example(surfaces.load(work, sid), None) for sid in rows.index[rows["held_out"]][::6]]
    rows = rows[~rows["held_out"]]
    training = [surfaces.load(work, sid) for sid in rows.index]
    # A large domain costs more, and a large family teaches less for each member.
    chances = np.array([min(1, 120 / len(domain["alpha_carbons"])) ** 1.5 for domain in training])
    chances /= np.sqrt(rows.groupby("scope_family")["fold"].transform("size").to_numpy())
    inner = {p for name, p in network.named_parameters() if p.ndim == 2 and "head" not in name}
    optimisers = [
        torch.optim.Muon(
            [p for p in network.parameters() if p in inner], RATE, weight_decay=0.05, ns_steps=3
        ),
        torch.optim.AdamW([p for p in network.parameters() if p not in inner], OTHER_RATE, weight_decay=0),
    ]
    for step in range(1, STEPS + 1):
        for at in rng.choice(len(training), BATCH, p=chances / chances.sum()):
            voxels, wanted = example(training[at], rng)
            ((network(voxels) - wanted).square().sum() / 3000).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser, rate in zip(optimisers, (RATE, OTHER_RATE), strict=True):
            optimiser.param_groups[0]["lr"] = rate * min(step / WARM_UP, 1, (1.005 - step / STEPS) / 0.7)
            optimiser.step()
            optimiser.zero_grad()
        if step % 500 == 0:
            print(step, correlations(network, held_out), flush=True)
            weights = {name: value.half().numpy() for name, value in network.state_dict().items()}
            save_file(weights, work / FILE.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
