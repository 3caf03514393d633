"""The training loop that the networks share: seeded, validated, and resumable."""

import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from surfdom.cache.entries import Entry, read_entry, write_entry
from surfdom.errors import InputError, ProgramError
from surfdom.formats.tables import write_tsv
from surfdom.methods.base import Examples
from surfdom.methods.models import MODEL_FILE, load_arrays, save_arrays

Batches = Callable[[np.ndarray, np.random.Generator], Iterable[Sequence[np.ndarray]]]
VALIDATION_SHARE = 0.2
CHECKPOINT_INTERVAL_S = 10.0


class Network(nn.Module):
    def loss(self, *batch: Tensor) -> Tensor:
        raise NotImplementedError


def split(examples: Examples, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Indices to train on and to validate on. A fifth of each class's proteins is held out, whole."""
    count = len(examples.descriptions)
    proteins = np.array(examples.proteins or range(count))
    labels = np.array(examples.labels or [0] * count)
    rng = np.random.default_rng(seed)
    held_out: list[int] = []
    for label in np.unique(labels):
        members = rng.permutation(np.unique(proteins[labels == label]))
        held_out += members[: round(VALIDATION_SHARE * len(members))].tolist()
    is_held_out = np.isin(proteins, held_out or [rng.choice(proteins)])
    if count - is_held_out.sum() < 2:
        raise InputError(
            f"a network needs at least three proteins to learn from, and has {len(set(proteins))}"
        )
    return np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)


def in_batches(indices: np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Shuffled and of nearly equal size, so that batch normalisation never meets a lone example."""
    return np.array_split(rng.permutation(indices), -(-len(indices) // size))


def train(
    build: Callable[[], Network],
    batches: Batches,
    parts: tuple[np.ndarray, np.ndarray],
    epochs: int,
    seed: int,
    kind: str,
    folder: Path,
    checkpoints: Path,
) -> None:
    """Save the network of the epoch with the lowest validation loss, and the loss curve."""
    torch.manual_seed(seed)
    network = build().to("cuda" if torch.cuda.is_available() else "cpu")
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-3, weight_decay=1e-5)
    checkpoint = checkpoints / "state.npz"
    curve, best = _resume(state, network, optimiser) if (state := read_entry(checkpoint)) else ([], {})
    saved_at = time.monotonic()
    for epoch in range(len(curve), epochs):
        # Each epoch has its own seed, so that a resumed run continues exactly as an unbroken one.
        rng = np.random.default_rng([seed, epoch + 1])
        torch.manual_seed(rng.integers(2**62))
        trained = _pass(network.train(), batches(parts[0], rng), optimiser)
        with torch.no_grad():
            validated = _pass(network.eval(), batches(parts[1], np.random.default_rng(seed)), None)
        if not np.isfinite([trained, validated]).all():
            raise ProgramError(f"training {kind} diverged in epoch {epoch + 1}")
        if all(validated < earlier for _, earlier in curve):
            best = _arrays(network.state_dict())
        curve.append([trained, validated])
        print(
            f"epoch {epoch + 1} of {epochs}: loss {trained:.4f}, on held-out proteins {validated:.4f}",
            flush=True,
        )
        if time.monotonic() - saved_at >= CHECKPOINT_INTERVAL_S:
            _save_checkpoint(checkpoint, network, optimiser, curve, best)
            saved_at = time.monotonic()
    table = pd.DataFrame(
        curve, index=pd.RangeIndex(1, epochs + 1, name="epoch"), columns=["training", "validation"]
    )
    write_tsv(folder / "loss.tsv", table.reset_index())
    save_arrays(folder / MODEL_FILE, best, kind)


def stored_weights(folder: Path, kind: str) -> dict[str, np.ndarray]:
    return load_arrays(folder / MODEL_FILE, kind)


def load_weights(network: Network, folder: Path, kind: str) -> None:
    """Leave the network on the CPU and ready to be applied."""
    shapes = {name: tuple(tensor.shape) for name, tensor in network.state_dict().items()}
    arrays = load_arrays(folder / MODEL_FILE, kind, shapes)
    network.load_state_dict({name: torch.tensor(arrays[name]) for name in shapes})
    network.eval().requires_grad_(False)
    torch.set_num_threads(1)  # the runner spreads the work


def _pass(
    network: Network, batches: Iterable[Sequence[np.ndarray]], optimiser: torch.optim.Adam | None
) -> float:
    device = next(network.parameters()).device
    losses, sizes = [], []
    for batch in batches:
        loss = network.loss(*(torch.as_tensor(array, device=device) for array in batch))
        if optimiser is not None:
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        losses.append(loss.item())
        sizes.append(len(batch[0]))
    return float(np.average(losses, weights=sizes))


def _arrays(tensors: dict[str, Tensor]) -> dict[str, np.ndarray]:
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}


def _save_checkpoint(
    path: Path,
    network: Network,
    optimiser: torch.optim.Adam,
    curve: list,
    best: dict[str, np.ndarray],
) -> None:
    groups = {str(number): _arrays(state) for number, state in optimiser.state_dict()["state"].items()}
    groups |= {"current": _arrays(network.state_dict()), "best": best, "curve": {"losses": np.array(curve)}}
    flat = {f"{group}/{name}": array for group, arrays in groups.items() for name, array in arrays.items()}
    write_entry(path, Entry(flat))


def _resume(
    state: Entry, network: Network, optimiser: torch.optim.Adam
) -> tuple[list, dict[str, np.ndarray]]:
    groups: dict[str, dict[str, Tensor]] = {}
    for key, array in state.arrays.items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = torch.tensor(array)
    network.load_state_dict(groups["current"])
    moments = {int(group): arrays for group, arrays in groups.items() if group.isdigit()}
    optimiser.load_state_dict({**optimiser.state_dict(), "state": moments})
    return groups["curve"]["losses"].tolist(), _arrays(groups["best"])
