"""Descriptions in the cache, each under a digest of its mesh, its method and the method's settings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from surfdom.cache.entries import Entry, cached
from surfdom.datatypes.mesh import Mesh
from surfdom.errors import InputError
from surfdom.formats.meshes import MAX_MESH_MB, mesh_files, read_mesh
from surfdom.methods.base import Description, Method
from surfdom.surface.accepting import read_surface
from surfdom.system.files import check_size, sha256

FOREIGN = "mended "  # begins the digest of a mesh that is checked and mended as it is read


@dataclass(frozen=True)
class MeshSource:
    """A mesh that is known by its content, and loaded only if it has to be described."""

    name: str
    digest: str
    load: Callable[[], Mesh]
    repairs: list[str] = field(default_factory=list)  # known once its description has been read
    cpu_s: float = 0.25  # roughly, to load and describe it

    @classmethod
    def file(cls, path: Path, is_ours: bool = True, digest: str | None = None) -> "MeshSource":
        digest = FOREIGN * (not is_ours) + (digest or "".join(map(_checksum, mesh_files(path))))
        # Workers outlive a call and keep the directory in which they started, so they get that too.
        return cls(str(path), digest, partial(_read, path, Path.cwd(), is_ours))


@dataclass(frozen=True)
class Stored(Sequence[Description]):
    """Descriptions that are read when asked for, so that memory does not grow with their number."""

    method: Method
    entries: list[Path]
    meshes: list[MeshSource]

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Stored(self.method, self.entries[index], self.meshes[index])
        return described(self.method, self.meshes[index], self.entries[index])

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.entries]


def described(method: Method, source: MeshSource, entry: Path) -> Description:
    def describe() -> Entry:
        mesh = source.load()
        with threadpool_limits(1):
            arrays = method.describe(on_track(mesh, method.track, source.name))
        return Entry({name: np.asarray(value) for name, value in arrays.items()}, {"repairs": mesh.repairs})

    found = cached(entry, describe)
    source.repairs[:] = found.record["repairs"]
    return found.arrays


def on_track(mesh: Mesh, track: str, name: object) -> Mesh:
    """The mesh as a method on that track may see it."""
    if track == "shape":
        return Mesh(mesh.vertices, mesh.faces)
    if mesh.potential is None:
        raise InputError(
            f"{name}: no potential (the vertex property 'quality'), which the electro track needs"
        )
    return mesh


def _checksum(path: Path) -> str:
    check_size(path, MAX_MESH_MB)
    return sha256(path)


def _read(path: Path, directory: Path, is_ours: bool) -> Mesh:
    return (read_mesh if is_ours else read_surface)(path if directory == Path.cwd() else directory / path)
