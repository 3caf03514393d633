"""Scoring a matrix that was made elsewhere."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from surfdom.dataset.layout import Dataset
from surfdom.errors import InputError
from surfdom.evaluation import scores
from surfdom.evaluation.blind import blind_ids
from surfdom.evaluation.embeddings import embedding_matrix
from surfdom.evaluation.matrices import read_matrix
from surfdom.evaluation.scores import Scores, Submission, looks_reversed
from surfdom.evaluation.truth import Truth


def score(
    matrix: np.ndarray, dataset: Dataset, name: str = "method", track: str = "shape", seed: int = 0
) -> Scores:
    """Score dissimilarities whose rows and columns are in the order of the dataset's two tables."""
    values, shape = np.asarray(matrix, float), (len(dataset.queries), len(dataset.collection))
    if values.shape != shape or np.isnan(values).any():
        raise InputError(f"the matrix should be {shape[0]} by {shape[1]} numbers without NaN")
    return scores.score(Truth.of(dataset), [Submission(name, track, "matrix", values)], seed)


def read_submission(
    file: Path,
    dataset: Dataset,
    name: str | None,
    track: str,
    is_similarity: bool,
    rows: str | None,
    key: Path | None,
    metric: str | None = None,
) -> Submission:
    """With a `metric`, the file holds embeddings."""
    ids = dataset.ids if key is None else blind_ids(dataset, key)
    if metric and (is_similarity or rows):
        raise InputError("--similarity and --rows are for a matrix, not for embeddings")
    if not metric and file.suffix.lower() == ".npz":
        raise InputError(f"{file}: to score embeddings, add --embeddings cosine or --embeddings euclidean")
    matrix = embedding_matrix(file, metric, *ids) if metric else read_matrix(file, *ids, rows)
    name = name or (file.name if file.stem == "chance" else file.stem)
    return Submission(name, track, "matrix", -matrix if is_similarity else matrix)


def reversal_hints(truth: Truth, submissions: Sequence[Submission]) -> list[str]:
    return [
        f"{entry.method} scores far below chance, and would score well in reverse. Use --similarity "
        "(`similarity: true` in a configuration) if, and only if, its higher values mean more alike."
        for entry in submissions
        if entry.kind in ("matrix", "custom") and looks_reversed(truth, entry.matrix)
    ]
