"""Running a method over mesh files: cached descriptions, learning, and the matrix."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from surfdom.datatypes.mesh import Mesh
from surfdom.errors import InputError
from surfdom.formats.meshes import read_mesh
from surfdom.methods.base import Description, Examples, Method
from surfdom.methods.registry import create_method, method_info
from surfdom.system.files import atomic_path, sha256, short_digest

Progress = Callable[[str, int, int], None]  # step, done, total
T = TypeVar("T")
_BATCH = 4
_MESHES_PER_WORKER = 4  # fewer do not repay starting a process


def no_progress(step: str, done: int, total: int) -> None:
    pass


class StoredDescriptions(Sequence[Description]):
    """Descriptions that are read when asked for, so that memory does not grow with their number."""

    def __init__(self, files: list[Path]) -> None:
        self.files = files

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return StoredDescriptions(self.files[index])
        with np.load(self.files[index]) as arrays:
            return dict(arrays)


@dataclass
class Runner:
    method: Method
    cache: Path
    threads: int = 1
    progress: Progress = no_progress
    read: Callable[[Path], Mesh] = read_mesh
    _checksums: dict[Path, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls, name: str, track: str, seed: int, options: dict[str, Any], cache: Path, **settings: Any
    ) -> "Runner":
        """A runner whose cache folder is specific to the method's code and settings."""
        method = create_method(name, track, seed, options)
        recipe = short_digest([method_info(name).code_digest, seed, dict(method.options)])
        return cls(method, cache / f"{name}-{track}-{recipe}", **settings)

    def describe(self, meshes: Sequence[Path]) -> StoredDescriptions:
        descriptions, problems = self.describe_usable(meshes)
        for problem in problems.values():
            raise problem
        return descriptions

    def describe_usable(self, meshes: Sequence[Path]) -> tuple[StoredDescriptions, dict[Path, InputError]]:
        """The descriptions of the meshes that can be used, and what is wrong with each of the others."""
        unseen = [mesh for mesh in meshes if mesh not in self._checksums]
        with ThreadPoolExecutor(self.threads) as pool:
            self._checksums.update(zip(unseen, pool.map(sha256, unseen), strict=True))
        files = [self.cache / f"{self._checksums[mesh]}.npz" for mesh in meshes]
        missing = {file: mesh for file, mesh in zip(files, meshes, strict=True) if not file.exists()}
        workers = max(1, min(self.threads, len(missing) // _MESHES_PER_WORKER))
        # Workers outlive a call, and keep the directory in which they started.
        jobs = (
            delayed(_describe)(self.method, self.read, mesh.absolute(), file.absolute())
            for file, mesh in missing.items()
        )
        failed = {}
        for done, (problem, file) in enumerate(
            zip(Parallel(workers, return_as="generator")(jobs), missing, strict=True), 1
        ):
            self.progress("Describing", done, len(missing))
            if problem is not None:
                failed[file] = problem
        problems = {mesh: failed[file] for mesh, file in zip(meshes, files, strict=True) if file in failed}
        return StoredDescriptions([file for file in files if file not in failed]), problems

    def learn(
        self,
        meshes: Sequence[Path],
        folder: Path,
        labels: Sequence[int] | None = None,
        proteins: Sequence[int] | None = None,
    ) -> None:
        descriptions = self.describe(meshes)
        examples = short_digest([[file.name for file in descriptions.files], labels, proteins])
        checkpoints = self.cache / f"checkpoints-{examples}"
        checkpoints.mkdir(parents=True, exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
        self.method.learn(Examples(descriptions, labels, proteins), folder, checkpoints)
        shutil.rmtree(checkpoints)

    def matrix(
        self, queries: Sequence[Path], targets: Sequence[Path], model: Path | None = None
    ) -> np.ndarray:
        described = self.describe([*queries, *targets])
        if model is not None:
            self.method.load(model)
        with threadpool_limits(1):
            rows = [self.method.as_query(description) for description in described[: len(queries)]]
        return np.hstack(
            list(self.over(described[len(queries) :], lambda batch: self.method.compare(rows, batch)))
        )

    def over(self, targets: Sequence[Description], work: Callable[[list[Description]], T]) -> Iterator[T]:
        """Apply `work` to the targets a batch at a time, on threads, and yield the results in order."""
        starts = range(0, len(targets), _BATCH)
        jobs = (delayed(lambda at: work(list(targets[at : at + _BATCH])))(start) for start in starts)
        with threadpool_limits(1):
            results = Parallel(self.threads, backend="threading", return_as="generator")(jobs)
            for start, result in zip(starts, results, strict=True):
                self.progress("Comparing", min(start + _BATCH, len(targets)), len(targets))
                yield result


def on_track(mesh: Mesh, track: str, name: object) -> Mesh:
    """The mesh as a method on that track may see it."""
    if track == "shape":
        return Mesh(mesh.vertices, mesh.faces)
    if mesh.potential is None:
        raise InputError(
            f"{name}: no potential (the vertex property 'quality'), which the electro track needs"
        )
    return mesh


def _describe(method: Method, read: Callable[[Path], Mesh], path: Path, file: Path) -> InputError | None:
    try:
        mesh = on_track(read(path), method.track, path)
    except InputError as error:
        return error
    with threadpool_limits(1):
        description: dict[str, Any] = method.describe(mesh)
    with atomic_path(file) as partial:
        np.savez(partial, **description)
    return None
