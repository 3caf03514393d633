"""Learned arrays on disk, as safetensors: numbers only, so that opening a model runs no code."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from surfdom.errors import InputError
from surfdom.system.files import check_size, write_bytes

MODEL_FILE = "model.safetensors"
FORMAT_VERSION = 1
MAX_MODEL_MB = 1000


def save_arrays(path: Path, arrays: Mapping[str, np.ndarray], kind: str) -> None:
    """`kind` names the method and track that may load them."""
    # One key only: safetensors writes several in no fixed order.
    label = {"surfdom": json.dumps({"format_version": FORMAT_VERSION, "kind": kind})}
    write_bytes(path, save({name: np.array(array, order="C") for name, array in arrays.items()}, label))


def load_arrays(
    path: Path, kind: str, shapes: Mapping[str, tuple[int, ...]] | None = None
) -> dict[str, np.ndarray]:
    check_size(path, MAX_MODEL_MB)
    try:
        with safe_open(path, "numpy") as stored:
            label = json.loads((stored.metadata() or {}).get("surfdom", "{}"))
            arrays = {name: stored.get_tensor(name) for name in list(stored.keys())}
    except (SafetensorError, ValueError, TypeError) as error:
        raise InputError(f"{path}: not a safetensors file ({error})") from None
    if label and label != {"format_version": FORMAT_VERSION, "kind": kind}:
        raise InputError(
            f"{path}: a model of {label}, but one of {kind} in format {FORMAT_VERSION} is needed"
        )
    for name, shape in (shapes or {}).items():
        if name not in arrays or arrays[name].shape != shape or not np.isfinite(arrays[name]).all():
            raise InputError(f"{path}: a model for {kind} needs the finite array '{name}' of shape {shape}")
    return arrays
