"""Laying queries on targets, with a prefilter for those of an index."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from surfdom.datatypes.trace import Residues
from surfdom.errors import InputError
from surfdom.methods.base import Description
from surfdom.methods.fit.judging import dissimilarity_of
from surfdom.methods.fit.prefilter import Prefilter, excess
from surfdom.methods.iterating import Found, iterated, queries_at_once
from surfdom.methods.poses import COLUMNS, PoseMethod
from surfdom.methods.runner import Progress
from surfdom.search import locating
from surfdom.search.subjects import Subject

LOCATION = ["ranges", "copies", "aligned", "rmsd"]
ROW = ["query", "target", *COLUMNS, *LOCATION]
FIRST_SHARE, FEWEST = 0.025, 48  # of the prefilter's best, which are matched in full
_PROMISING = dissimilarity_of(np.log(2e-4))  # among the last third of those, it makes the search go on
_BATCH = 16
T = TypeVar("T")
_Asked = tuple[Any, Subject, Residues | None]


def asked(method: PoseMethod, query: Subject) -> Any:
    """The query as the method lays it on targets: all of it, or its site."""
    if query.site is None:
        return method.as_query(query.description())
    if (patch := method.as_site(query.description(), query.site.points, query.site.radius)) is None:
        raise InputError(
            f"{query.name}: hardly any surface lies within {query.site.radius:g} Å of the site, "
            "which may be buried; try a larger --radius"
        )
    return patch


@dataclass
class Matcher:
    method: PoseMethod
    targets: Sequence[Subject]
    threads: int
    progress: Progress
    is_exhaustive: bool

    def rows(self, queries: Sequence[Subject], rounds: int) -> Iterator[list[Any]]:
        """As ROW names them, with the query and the target as indices."""
        with threadpool_limits(1):
            for start in range(0, len(queries), queries_at_once(rounds)):
                for query, found in enumerate(
                    self._iterated(queries[start : start + queries_at_once(rounds)], rounds), start
                ):
                    yield from ([query, target, *row] for target, row in found.items())

    def _iterated(self, subjects: Sequence[Subject], rounds: int) -> list[Found]:
        residues = [subject.residues() for subject in subjects]

        def search(
            numbers: Sequence[int], queries: Sequence[Any], known: Sequence[Collection[int]]
        ) -> list[Found]:
            return self._search(
                [(query, subjects[n], residues[n]) for n, query in zip(numbers, queries, strict=True)], known
            )

        queries = list(self._each(partial(asked, self.method), subjects, None))
        return iterated(self.method, queries, _Descriptions(self.targets), search, rounds)

    def _search(self, queries: list[_Asked], known: Sequence[Collection[int]]) -> list[Found]:
        """The prefilter is for whole surfaces, so a site meets every target."""
        is_filtered = not self.is_exhaustive and queries[0][1].site is None
        indexed = [at for at, target in enumerate(self.targets) if is_filtered and target.sketch]
        indexed = indexed * (len(indexed) > FEWEST)
        found: list[Found] = [{} for _ in queries]
        others = sorted(set(range(len(self.targets))).difference(indexed))
        self._match(queries, dict.fromkeys(others, range(len(queries))), known, found)
        if indexed:
            self._match_filtered(queries, np.array(indexed), known, found)
        return found

    def _match_filtered(
        self, queries: list[_Asked], indexed: np.ndarray, known: Sequence[Collection[int]], found: list[Found]
    ) -> None:
        """Down each query's list, for as long as hits keep coming: an index may be full of its relatives."""
        order, done = indexed[self._prefiltered(queries, indexed)], np.zeros(len(queries), int)
        wanted = np.full(len(order), max(FEWEST, round(FIRST_SHARE * len(indexed))))
        while np.any(wanted > done):
            pairs: dict[int, list[int]] = {}
            for query, targets in enumerate(order):
                for target in targets[done[query] : wanted[query]].tolist():
                    pairs.setdefault(target, []).append(query)
            self._match(queries, dict(sorted(pairs.items())), known, found)
            for query in np.flatnonzero(wanted > done).tolist():
                done[query] = count = wanted[query]
                last = order[query, 2 * count // 3 : count].tolist()
                if any(at in known[query] or found[query][at][0] < _PROMISING for at in last):
                    wanted[query] = min(3 * count // 2, len(indexed))

    def _prefiltered(self, queries: list[_Asked], indexed: np.ndarray) -> np.ndarray:
        """For each query, the targets by how far they score above others of their kind."""
        prefilter = Prefilter.of([query.query for query, _, _ in queries])
        sketches = {at: target.sketch for at, target in enumerate(self.targets) if target.sketch}
        table = np.array(
            list(self._each(lambda at: prefilter.row(sketches[at]()), indexed.tolist(), "Filtering"))
        )
        return np.argsort(-excess(table, len(queries)), kind="stable")

    def _match(
        self,
        queries: list[_Asked],
        pairs: Mapping[int, Sequence[int]],
        known: Sequence[Collection[int]],
        found: list[Found],
    ) -> None:
        def on_target(at: int) -> list[tuple[int, list[Any]]]:
            target, residues = (
                self.method.as_target(self.targets[at].description()),
                self.targets[at].residues(),
            )
            return [(n, self._row(queries[n], target, residues)) for n in pairs[at] if at not in known[n]]

        for at, rows in zip(pairs, self._each(on_target, list(pairs), "Comparing"), strict=True):
            for query, row in rows:
                found[query][at] = row

    def _row(self, asking: _Asked, target: Any, theirs: Residues | None) -> list[Any]:
        (query, subject, ours), method = asking, self.method
        match = method.match(query, target)
        copies = [match, *method.further_copies(query, target, match)]
        if theirs is None:
            return [*match.row().tolist(), "", len(copies), None, np.nan]
        moved = [copy.back(theirs.alpha_carbons).astype(np.float32) for copy in copies]
        trace = None if ours is None else ours.alpha_carbons
        if subject.site is None:
            chosen = np.any([locating.covered(method.distances(query, points)) for points in moved], axis=0)
        else:
            chosen = locating.lining(moved[0], method.site_points(query, (target, match)))
            trace = None if trace is None else trace[locating.lining(trace, method.site_points(query))]
        pairs = (None, np.nan) if trace is None else locating.aligned(trace, moved[0])
        return [*match.row().tolist(), theirs.ranges(chosen), len(copies), *pairs]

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


@dataclass(frozen=True)
class _Descriptions(Sequence[Description]):
    subjects: Sequence[Subject]

    def __len__(self) -> int:
        return len(self.subjects)

    def __getitem__(self, at: Any) -> Any:
        return self.subjects[at].description()
