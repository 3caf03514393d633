"""A matrix from a vector for each surface."""

from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
from scipy.spatial.distance import cdist

from surfdom.errors import InputError
from surfdom.system.files import check_size

MAX_EMBEDDINGS_MB = 2000


def embedding_matrix(
    path: Path, metric: str, query_ids: Sequence[int], item_ids: Sequence[int]
) -> np.ndarray:
    """The file's `queries` and `collection` are each in ascending order of id."""
    queries, items = (
        _vectors(path, name, ids, metric) for name, ids in (("queries", query_ids), ("collection", item_ids))
    )
    if queries.shape[1] != items.shape[1]:
        raise InputError(
            f"{path}: the queries have {queries.shape[1]} values each, but the items {items.shape[1]}"
        )
    return cdist(queries, items, metric)


def _vectors(path: Path, name: str, ids: Sequence[int], metric: str) -> np.ndarray:
    check_size(path, MAX_EMBEDDINGS_MB)
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_EMBEDDINGS_MB * 10**6:
                raise InputError(f"{path}: larger than the limit of {MAX_EMBEDDINGS_MB} MB uncompressed")
        with np.load(path) as stored:
            if name not in stored:
                raise InputError(f"{path}: no array '{name}', only {', '.join(stored) or 'none'}")
            values = stored[name]
    except (BadZipFile, ValueError, EOFError, MemoryError) as error:
        raise InputError(f"{path}: not an .npz file of numbers ({error})") from None
    if (
        values.dtype.kind not in "fiub"
        or values.ndim not in (1, 2)
        or len(values) != len(ids)
        or not values.size
    ):
        raise InputError(
            f"{path}: '{name}' should have a row of numbers for each of {len(ids)} surfaces, but is "
            f"{values.dtype} of shape {values.shape}"
        )
    values = values.reshape(len(ids), -1).astype(float)
    faults = {"is not finite": ~np.isfinite(values).all(axis=1)}
    faults["is zero, and so has no cosine"] = ~values.any(axis=1) & (metric == "cosine")
    for problem, rows in faults.items():
        if rows.any():
            raise InputError(f"{path}: the vector of id {sorted(ids)[rows.argmax()]} in '{name}' {problem}")
    return values[np.argsort(np.argsort(ids))]
