"""Running a user's own method on a dataset, with nothing but shapes to go by."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from surfdom.dataset.layout import Dataset
from surfdom.evaluation.matrices import read_matrix
from surfdom.evaluation.motion import placed, random_motion
from surfdom.formats.meshes import read_mesh, write_mesh
from surfdom.methods import custom
from surfdom.system.files import scratch_folder


@dataclass(frozen=True)
class Guest:
    name: str
    command: str | None
    function: str | None
    search_path: Sequence[Path]


def host(guest: Guest, dataset: Dataset, track: str, seed: int, cache: Path, threads: int) -> np.ndarray:
    """The meshes are copied to a folder that has no labels, and that goes when the method is done."""
    cache.mkdir(parents=True, exist_ok=True)
    with scratch_folder(cache) as folder:
        queries, collection = _lay_out(dataset, track, seed, folder)
        if guest.function is not None:
            return custom.call_function(guest.function, queries, collection, guest.search_path)
        output = folder / "matrix.npy"
        fields = {"queries": queries[0].parent, "collection": collection[0].parent, "output": output}
        settings = {"threads": threads, "track": track}
        custom.run_command(guest.name, guest.command or "", {**fields, **settings}, guest.search_path)
        return read_matrix(output, *dataset.ids, "queries")


def _lay_out(dataset: Dataset, track: str, seed: int, folder: Path) -> tuple[list[Path], list[Path]]:
    """A query lies where its own chain does, so it is moved, in the same way on both tracks."""
    is_ascii = dataset.manifest["settings"].get("ply_format") == "ascii"
    queries = []
    for number, path in zip(dataset.ids[0], dataset.mesh_paths("queries", track), strict=True):
        queries.append(folder / "queries" / path.name)
        motion = random_motion(np.random.default_rng([seed, number]))
        write_mesh(queries[-1], placed(read_mesh(path), *motion), is_ascii)
    (folder / "collection").mkdir()
    originals = dataset.mesh_paths("collection", track)
    return queries, [shutil.copyfile(path, folder / "collection" / path.name) for path in originals]
