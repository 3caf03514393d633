"""Laying queries on targets, with a prefilter for those of an index."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from surfdom.datatypes.trace import Residues
from surfdom.methods.base import Description
from surfdom.methods.fit.packing import volume_and_area
from surfdom.methods.fit.prefilter import Prefilter
from surfdom.methods.poses import COLUMNS, Match, PoseMethod
from surfdom.methods.runner import Progress
from surfdom.search import locating
from surfdom.search.subjects import Subject

LOCATION = ["ranges", "copies", "aligned", "rmsd"]
ROW = ["query", "target", *COLUMNS, *LOCATION]
FIRST_SHARE, FEWEST = 0.025, 48  # of the prefilter's best, which are matched in full
_PROMISING = 2e-4  # a p-value, which among the last third of those makes the search go on
_QUERIES_AT_ONCE = 32  # each holds about 6 MB
_BATCH = 16
T = TypeVar("T")


@dataclass
class Matcher:
    method: PoseMethod
    targets: Sequence[Subject]
    threads: int
    progress: Progress
    _asked: list[tuple[Description, Residues | None]] = field(default_factory=list)

    def rows(self, queries: Sequence[Subject], is_exhaustive: bool) -> Iterator[list[Any]]:
        """As ROW names them, with the query and the target as indices."""
        indexed = [] if is_exhaustive else [at for at, target in enumerate(self.targets) if target.sketch]
        indexed = indexed * (len(indexed) > FEWEST)
        others = sorted(set(range(len(self.targets))).difference(indexed))
        with threadpool_limits(1):
            for start in range(0, len(queries), _QUERIES_AT_ONCE):
                self._asked.clear()
                self._asked = list(
                    self._each(self._prepared, queries[start : start + _QUERIES_AT_ONCE], None)
                )
                rows = self._matched(dict.fromkeys(others, range(len(self._asked))))
                for query, *rest in (*rows, *(self._filtered(np.array(indexed)) if indexed else ())):
                    yield [start + query, *rest]

    def _prepared(self, query: Subject) -> tuple[Description, Residues | None]:
        return self.method.as_query(query.description()), query.residues()

    def _filtered(self, indexed: np.ndarray) -> list[list[Any]]:
        """Down each query's list, for as long as hits keep coming: an index may be full of its relatives."""
        order, rows = indexed[self._prefiltered(indexed)], []
        done, wanted = (
            np.zeros(len(order), int),
            np.full(len(order), max(FEWEST, round(FIRST_SHARE * len(indexed)))),
        )
        promising: set[tuple[int, int]] = set()
        while np.any(wanted > done):
            pairs: dict[int, list[int]] = {}
            for query, targets in enumerate(order):
                for target in targets[done[query] : wanted[query]].tolist():
                    pairs.setdefault(target, []).append(query)
            found = self._matched(dict(sorted(pairs.items())))
            rows += found
            promising |= {(row[0], row[1]) for row in found if row[ROW.index("p_value")] < _PROMISING}
            for query in np.flatnonzero(wanted > done).tolist():
                done[query] = count = wanted[query]
                if any(
                    (query, target) in promising for target in order[query, 2 * count // 3 : count].tolist()
                ):
                    wanted[query] = min(3 * count // 2, len(indexed))
        return rows

    def _prefiltered(self, indexed: np.ndarray) -> np.ndarray:
        """For each query, the targets by how far they score above others of their size."""
        prefilter = Prefilter.of([description for description, _ in self._asked])

        def scored(at: int) -> np.ndarray:
            arrays = self.targets[at].sketch()  # type: ignore[misc]
            size = volume_and_area(arrays)
            return np.r_[np.log(size), prefilter.scores(arrays["sketch"], size[0])].astype(np.float32)

        table = np.array(list(self._each(scored, indexed.tolist(), "Filtering")))
        return np.array(
            [np.argsort(-excess(table[:, :2], scores), kind="stable") for scores in table[:, 2:].T]
        )

    def _matched(self, pairs: Mapping[int, Sequence[int]]) -> list[list[Any]]:
        def on_target(at: int) -> list[list[Any]]:
            target, residues = self.targets[at].description(), self.targets[at].residues()
            matches = self.method.matches([self._asked[query][0] for query in pairs[at]], target)
            return [
                [
                    query,
                    at,
                    *match.row().tolist(),
                    *self._located(*self._asked[query], target, residues, match),
                ]
                for query, match in zip(pairs[at], matches, strict=True)
            ]

        return [row for rows in self._each(on_target, list(pairs), "Comparing") for row in rows]

    def _located(
        self,
        query: Description,
        ours: Residues | None,
        target: Description,
        theirs: Residues | None,
        match: Match,
    ) -> list[Any]:
        copies = [match, *self.method.further_copies(query, target, match)]
        if theirs is None:
            return ["", len(copies), None, np.nan]
        moved = [
            ((theirs.alpha_carbons - copy.translation) @ copy.rotation).astype(np.float32) for copy in copies
        ]
        stretches = [locating.covered(self.method.distances(query, points)) for points in moved]
        pairs = (None, np.nan) if ours is None else locating.aligned(ours.alpha_carbons, moved[0])
        return [theirs.ranges(np.any(stretches, axis=0)), len(copies), *pairs]

    def _each(self, work: Callable[[Any], T], items: Sequence[Any], step: str | None) -> Iterable[T]:
        size = max(1, min(_BATCH, len(items) // (8 * self.threads)))
        starts = range(0, len(items), size)
        jobs = (delayed(lambda at: list(map(work, items[at : at + size])))(start) for start in starts)
        for start, results in zip(
            starts, Parallel(self.threads, backend="threading", return_as="generator")(jobs), strict=True
        ):
            if step:
                self.progress(step, start + len(results), len(items))
            yield from results


def excess(sizes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Chance favours some sizes of target. Most targets are unrelated, so the scores show which."""
    volume, area = ((sizes - sizes.mean(axis=0)) / (sizes.std(axis=0) + 1e-6)).T.astype(float)
    terms = np.column_stack([np.ones(len(volume)), volume, area, np.tanh(volume), np.tanh(volume) ** 2])
    values, usual = np.log(scores + 1e-3), np.ones(len(scores), bool)
    for _ in range(2):
        known = terms[usual]
        residuals = values - terms @ np.linalg.solve(
            known.T @ known + np.diag([0, 0.1, 0.1, 3, 3]), known.T @ values[usual]
        )
        usual = residuals <= np.quantile(residuals, 0.9)
    return residuals
