"""Training, validation and test sets of whole sequence clusters, balanced by class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from surfdom.dataset.identity import Aligner, as_share
from surfdom.errors import InputError
from surfdom.learning.loading import SPLITS

Labels = Sequence[tuple[str, ...]]
_OVERALL_WEIGHT = 8.0  # of the splits' sizes, against each class's
_ABSENCE_COSTS = np.array([50.0, 0.7, 0.8])  # for a class that a split lacks
_MOST_ROUNDS = 20


@dataclass(frozen=True)
class SplitSettings:
    by: str  # "sequence", or "family" to keep each class whole too
    max_identity: float
    validation: float
    test: float

    @property
    def shares(self) -> np.ndarray:
        if self.validation + self.test >= 1:
            raise InputError("splits: validation and test leave nothing to train on")
        return np.array([1 - self.validation - self.test, self.validation, self.test])


def clusters(
    sequences: Sequence[str], labels: Labels, settings: SplitSettings, threads: int = 1
) -> np.ndarray:
    """Single linkage, so that no pair in two clusters passes the threshold."""
    distinct = sorted(set(sequences), key=lambda sequence: (len(sequence), sequence))
    aligner, threshold = Aligner(distinct), as_share(settings.max_identity)

    def linked(at: int) -> np.ndarray:
        return at + 1 + np.flatnonzero(aligner.highest_identity(distinct[at], at + 1) > threshold)

    later = Parallel(threads, backend="threading")(map(delayed(linked), range(len(distinct))))
    nodes = {sequence: at for at, sequence in enumerate(distinct)}
    links = [(at, other) for at, others in enumerate(later) for other in others.tolist()]
    if settings.by == "family":
        first: dict[str, int] = {}
        pairs = (
            (nodes[sequence], name)
            for sequence, names in zip(sequences, labels, strict=True)
            for name in names
        )
        links += [(node, first.setdefault(name, node)) for node, name in pairs]
    graph = coo_array(
        (np.ones(len(links), bool), np.array(links, int).reshape(-1, 2).T), (len(distinct),) * 2
    )
    return connected_components(graph, directed=False)[1][[nodes[sequence] for sequence in sequences]]


def assign(cluster_of: np.ndarray, labels: Labels, settings: SplitSettings, seed: int) -> list[str]:
    """Each cluster in turn moves to where the sizes, overall and of each class, are nearest their targets."""
    column = {name: at for at, name in enumerate(sorted({name for names in labels for name in names}))}
    members: list[list[int]] = [[] for _ in range(cluster_of.max() + 1)]
    for cluster, names in zip(cluster_of.tolist(), labels, strict=True):
        members[cluster] += [len(column), *(column[name] for name in names if settings.by != "family")]
    contents = [np.unique(own, return_counts=True) for own in members]  # the last column counts every item
    totals = np.maximum(np.bincount(np.concatenate(members)), 1)
    shares, weights = settings.shares[:, None], np.r_[np.ones(len(column)), _OVERALL_WEIGHT] / totals

    def cost(counts: np.ndarray, own: np.ndarray) -> np.ndarray:
        lacking = (counts == 0) * (shares > 0) * _ABSENCE_COSTS[:, None] * np.where(own == len(column), 30, 1)
        return (weights[own] * (counts - shares * totals[own]) ** 2 + lacking).sum(axis=1)

    order = np.random.default_rng(seed).permutation(len(members))
    order = order[
        np.argsort([-min(contents[at][1][-1] * 20 // len(labels), 5) for at in order], kind="stable")
    ]
    place, counts = np.zeros(len(members), int), np.zeros((3, len(totals)), int)
    counts[0] = np.bincount(np.concatenate(members))
    for _ in range(_MOST_ROUNDS):
        before = place.copy()
        for at in order:
            own, sizes = contents[at]
            counts[place[at], own] -= sizes
            gains = (
                cost(counts[:, own] + sizes, own)
                - cost(counts[:, own], own)
                + np.where(shares[:, 0], 0, np.inf)
            )
            place[at] = np.argmin(gains - 1e-9 * (np.arange(3) == place[at]))
            counts[place[at], own] += sizes
        if np.array_equal(place, before):
            break
    return [SPLITS[at] for at in place[cluster_of]]


def shortfalls(
    cluster_of: np.ndarray, splits: Sequence[str], labels: Labels, settings: SplitSettings
) -> list[str]:
    """A line for each split that is empty, and for each class that some split lacks."""
    wanted = [name for name, share in zip(SPLITS, settings.shares, strict=True) if share > 0]
    count = len(set(cluster_of.tolist()))
    lines = [
        f"The {name} split is empty: the items form only {count} clusters"
        for name in wanted
        if name not in splits
    ]
    rows: dict[str, list[int]] = {}
    for row, names in enumerate(labels if settings.by != "family" else []):
        for name in names:
            rows.setdefault(name, []).append(row)
    for name, own in sorted(rows.items()):
        count, present = len(set(cluster_of[own].tolist())), {splits[row] for row in own}
        if count == 1:
            lines.append(f"The class {name} cannot be split: it is one cluster, in {splits[own[0]]}")
        elif absent := [split for split in wanted if split not in present]:
            lines.append(
                f"The class {name} has no item in {' or '.join(absent)}: it has only {count} clusters"
            )
    return lines
