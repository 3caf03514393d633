"""What counts as a right answer to each query."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from surfdom.dataset.layout import Dataset
from surfdom.evaluation.proteins import own_items

PROTOCOLS = ("paper", "strict")
EMBEDDED_VOLUME_RATIO = 2.0


@dataclass(frozen=True, eq=False)
class Question:
    """One ranking to judge: a query's, or a composite's over all its members' queries."""

    name: str  # the class or the composite
    rows: list[int]
    members: list[int]  # indices of the classes that are relevant
    ranked: np.ndarray  # mask of the items that the protocol keeps
    relevant: np.ndarray  # item indices


@dataclass(frozen=True, eq=False)
class Truth:
    classes: list[str]
    composites: Mapping[str, Sequence[str]]
    query_ids: list[int]
    query_classes: list[str]
    carries: np.ndarray  # a row per class, a column per item
    own_items: list[list[int]]  # for each query, the items of its protein
    query_volumes: np.ndarray
    item_volumes: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset) -> "Truth":
        row_of = {name: row for row, name in enumerate(dataset.classes)}
        carries = np.zeros((len(row_of), len(dataset.collection)), bool)
        for item, labels in enumerate(dataset.labels):
            carries[[row_of[label] for label in labels], item] = True
        return cls(
            dataset.classes,
            dataset.composites,
            dataset.queries["id"].tolist(),
            dataset.queries["class"].tolist(),
            carries,
            own_items(dataset),
            dataset.queries["volume"].to_numpy(float),
            dataset.collection["volume"].to_numpy(float),
        )

    def query_questions(self, protocol: str) -> Iterator[Question]:
        for row, name in enumerate(self.query_classes):
            yield self._question(name, [row], [name], protocol)

    def composite_questions(self, protocol: str) -> Iterator[Question]:
        for name, members in self.composites.items():
            rows = [row for row, label in enumerate(self.query_classes) if label in members]
            if rows:
                yield self._question(name, rows, members, protocol)

    def embedded(self, question: Question) -> np.ndarray:
        """The relevant items so large that the query is only a part of them."""
        least = EMBEDDED_VOLUME_RATIO * self.query_volumes[question.rows].max()
        return question.relevant[self.item_volumes[question.relevant] > least]

    def confusion(self, question: Question, share_in_top: np.ndarray) -> np.ndarray:
        """The classes of the first tier. A relevant item counts for the question's own classes alone."""
        top = np.flatnonzero(share_in_top)
        labels = self.carries[:, top]
        own = np.zeros_like(labels)
        own[question.members] = labels[question.members]
        labels = np.where(own.any(axis=0), own, labels)
        return labels @ (share_in_top[top] / labels.sum(axis=0)) / len(question.relevant)

    def _question(self, name: str, rows: list[int], classes: Sequence[str], protocol: str) -> Question:
        ranked = np.ones(self.carries.shape[1], bool)
        if protocol == "strict":
            ranked[[item for row in rows for item in self.own_items[row]]] = False
        members = [self.classes.index(label) for label in classes]
        relevant = np.flatnonzero(self.carries[members].any(axis=0) & ranked)
        return Question(name, rows, members, ranked, relevant)
