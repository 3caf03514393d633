"""Running a method over meshes: describing them, learning, and comparing."""

import shutil
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from surfdom.cache.entries import Entry, cached
from surfdom.errors import InputError
from surfdom.methods.base import Examples, Method
from surfdom.methods.descriptions import MeshSource, Stored, described
from surfdom.methods.iterating import Found, iterated, queries_at_once
from surfdom.methods.poses import COLUMNS, PoseMethod
from surfdom.methods.registry import create_method, method_digest, method_info
from surfdom.system.files import scratch_folder, short_digest, write_bytes

Progress = Callable[[str, int, int], None]  # step, done, total
T = TypeVar("T")
_BATCH = 4
_CPU_S_PER_WORKER = 1.0  # less work does not repay starting a process


def no_progress(step: str, done: int, total: int) -> None:
    pass


@dataclass
class Runner:
    method: Method
    digest: str  # of the method's code and settings
    cache: Path
    threads: int = 1
    progress: Progress = no_progress

    def stored(self, meshes: Sequence[MeshSource]) -> Stored:
        names = (short_digest([self.digest, mesh.digest]) for mesh in meshes)
        return Stored(
            self.method, [self.cache / "descriptions" / f"{name}.npz" for name in names], list(meshes)
        )

    def describe(self, meshes: Sequence[MeshSource]) -> Stored:
        for problem in self.problems(meshes).values():
            raise problem
        return self.stored(meshes)

    def problems(self, meshes: Sequence[MeshSource]) -> dict[int, InputError]:
        """Describe what is not yet described, and tell what is wrong with each mesh that cannot be."""
        entries = self.stored(meshes).entries
        missing = [at for at, entry in enumerate(entries) if not entry.exists()]
        workers = max(
            1,
            min(self.threads, int(sum(meshes[at].cpu_s for at in missing) / _CPU_S_PER_WORKER), len(missing)),
        )
        jobs = (delayed(_problem)(self.method, meshes[at], entries[at].absolute()) for at in missing)
        problems = {}
        outcomes = zip(Parallel(workers, return_as="generator")(jobs), missing, strict=True)
        for done, (problem, at) in enumerate(outcomes, 1):
            self.progress("Describing", done, len(missing))
            if problem is not None:
                problems[at] = problem
        return problems

    def learn(
        self,
        descriptions: Stored,
        folder: Path,
        labels: Sequence[int] | None = None,
        proteins: Sequence[int] | None = None,
    ) -> list[Path]:
        """Write the model's files to `folder`. One that was learned from the same examples is reused."""
        entry = self.cache / "models" / f"{short_digest([descriptions.names, labels, proteins])}.npz"
        checkpoints = entry.with_suffix(".checkpoints")

        def train() -> Entry:
            checkpoints.mkdir(parents=True, exist_ok=True)
            with scratch_folder() as scratch:
                self.method.learn(Examples(descriptions, labels, proteins), scratch, checkpoints)
                return Entry({file.name: np.fromfile(file, np.uint8) for file in sorted(scratch.iterdir())})

        files = {folder / name: content for name, content in cached(entry, train).arrays.items()}
        shutil.rmtree(checkpoints, ignore_errors=True)
        for path, content in files.items():
            write_bytes(path, content.tobytes())
        return list(files)

    def matrix(self, queries: Stored, targets: Stored, model: Path | None = None) -> np.ndarray:
        if model is not None:
            self.method.load(model)
        with threadpool_limits(1):
            rows = [self.method.as_query(description) for description in queries]
            parts = self._in_batches(
                lambda at: self.method.compare(rows, list(targets[at.start : at.stop])), len(targets)
            )
        return np.concatenate(parts, axis=1)

    def _in_batches(self, work: Callable[[range], T], count: int) -> list[T]:
        batches, parts = [range(count)[at : at + _BATCH] for at in range(0, count, _BATCH)], []
        results = Parallel(self.threads, backend="threading", return_as="generator")(
            map(delayed(work), batches)
        )
        for batch, result in zip(batches, results, strict=True):
            self.progress("Comparing", batch.stop, count)
            parts.append(result)
        return parts


class PoseRunner(Runner):
    """For a method that the registry lists as finding poses."""

    method: PoseMethod

    def matrix(self, queries: Stored, targets: Stored, model: Path | None = None) -> np.ndarray:
        return self.matches(queries, targets)[..., 0]

    def matches(self, queries: Stored, targets: Stored) -> np.ndarray:
        """By query, target and column of `poses.COLUMNS`."""
        method, table = self.method, np.empty((len(queries), len(targets), len(COLUMNS)))
        rounds = method.options.get("iterations", 1)

        def search(_: Sequence[int], asked: Sequence[Any], known: Sequence[Collection[int]]) -> list[Found]:
            found: list[Found] = [{} for _ in asked]

            def work(batch: range) -> None:
                for at in batch:
                    target = method.as_target(targets[at])
                    for query, rows, left_out in zip(asked, found, known, strict=True):
                        if at not in left_out:
                            rows[at] = method.match(query, target).row()

            self._in_batches(work, len(targets))
            return [dict(sorted(rows.items())) for rows in found]

        with threadpool_limits(1):
            for start in range(0, len(queries), queries_at_once(rounds)):
                asked = list(map(method.as_query, queries[start : start + queries_at_once(rounds)]))
                for query, rows in enumerate(iterated(method, asked, targets, search, rounds), start):
                    table[query, list(rows)] = list(rows.values())
        return table


def runner_for(
    name: str,
    track: str,
    seed: int,
    options: Mapping[str, Any],
    cache: Path,
    threads: int = 1,
    progress: Progress = no_progress,
) -> Runner:
    kind, method = (
        PoseRunner if method_info(name).finds_poses else Runner,
        create_method(name, track, seed, options),
    )
    return kind(method, method_digest(name, track, seed, options), cache, threads, progress)


def _problem(method: Method, mesh: MeshSource, entry: Path) -> InputError | None:
    try:
        described(method, mesh, entry)
    except InputError as error:
        return error
    return None
