"""What a dataset's atoms say, to set beside what its surfaces say."""

from dataclasses import asdict

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from surfdom.dataset.folders import Role
from surfdom.dataset.layout import Dataset
from surfdom.formats.pqr import read_pqr
from surfdom.references.alignment import Trace, similarity, tm_score


def tmalign_matrix(dataset: Dataset, threads: int = 1) -> np.ndarray:
    """One minus the TM-score, normalised by the query's length."""
    queries = _traces(dataset, "queries")
    jobs = (delayed(_column)(queries, target) for target in _traces(dataset, "collection"))
    return np.column_stack(Parallel(threads)(jobs))


def query_similarities(dataset: Dataset) -> pd.DataFrame:
    paths = dataset.structure_paths("queries")
    queries = {
        dataset.queries["id"][row]: Trace.of(read_pqr(paths[row])) for row in dataset.sample_of_queries
    }
    return pd.DataFrame(
        {"query": first, "other": second, **asdict(similarity(queries[first], queries[second]))}
        for first in queries
        for second in queries
    )


def _traces(dataset: Dataset, role: Role) -> list[Trace]:
    return [Trace.of(read_pqr(path)) for path in dataset.structure_paths(role)]


def _column(queries: list[Trace], target: Trace) -> list[float]:
    return [1 - tm_score(query, target) for query in queries]
