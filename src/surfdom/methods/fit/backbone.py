"""Where the backbone is likely to run, told from the surface alone by a small shipped network.

Side chains differ between relatives and hide what they share. The network says eight numbers at each voxel:
the density of alpha carbons less its usual value, that of helices, that of strands, and five for the
direction in which the chain runs. `training/backbone.py` trains it.
"""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from surfdom.methods.fit.voxels import Voxels
from surfdom.system.files import sha256

FILE = Path(__file__).with_name("backbone.safetensors")
CHANNELS = 8
_ROWS_AT_ONCE = 512


@cache
def name() -> str:
    return f"backbone_{sha256(FILE)[:8]}"


@cache
def _weights() -> dict[str, np.ndarray]:
    return {key: np.ascontiguousarray(array.T, np.float32) for key, array in load_file(FILE).items()}


def predicted(voxels: Voxels) -> np.ndarray:
    """A row for each voxel."""
    values = _blocks("first", _silu(_linear("stem", voxels.inputs)), voxels.neighbours)
    parents = _blocks("middle", _linear("down", values, voxels.children), voxels.parent_neighbours)
    values += _linear("up", parents).reshape(-1, values.shape[1])[voxels.slots]
    return _linear("head", _normalised(_blocks("last", values, voxels.neighbours)))


def _blocks(stage: str, values: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    for block in sorted({key.rsplit(".", 2)[0] for key in _weights() if key.startswith(stage)}):
        mixed = _linear(f"{block}.narrow", _normalised(values))
        mixed += _linear(f"{block}.convolution", mixed, neighbours)
        gated = _silu(_linear(f"{block}.gate", mixed)) * _linear(f"{block}.own", mixed)
        values += _linear(f"{block}.out", gated)
    return values


def _linear(layer: str, values: np.ndarray, table: np.ndarray | None = None) -> np.ndarray:
    """With a table, each output row comes from all the input rows that the table's row names."""
    matrix, bias = _weights()[f"{layer}.weight"], _weights().get(f"{layer}.bias", 0)
    if table is None:
        return values @ matrix + bias
    values = np.pad(values, ((0, 1), (0, 0)))
    parts = np.array_split(table, 1 + len(table) // _ROWS_AT_ONCE)
    return np.vstack([values.take(part, axis=0).reshape(len(part), -1) @ matrix for part in parts]) + bias


def _normalised(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=1, keepdims=True)
    return centred / np.sqrt(np.square(centred).mean(axis=1, keepdims=True) + 1e-5)


def _silu(values: np.ndarray) -> np.ndarray:
    return values * (1 + np.tanh(values / 2)) / 2
