"""Any entrant's model and matrix on a dataset."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from surfdom.config.methods import Entrant
from surfdom.dataset.layout import Dataset
from surfdom.evaluation.matrices import read_matrix
from surfdom.methods import custom
from surfdom.methods.registry import METHODS
from surfdom.methods.runner import Runner


def learn(entrant: Entrant, examples: Dataset, folder: Path, seed: int, cache: Path, threads: int) -> None:
    """Labels reach a method only if it learns from the training set."""
    runner = Runner.of(entrant.name, entrant.track, seed, dict(entrant.settings), cache, threads=threads)
    meshes = examples.mesh_paths("collection", entrant.track)
    if METHODS[entrant.name].learns_from == "collection":
        runner.learn(meshes, folder)
        return
    labels = [examples.classes.index(classes[0]) for classes in examples.labels]
    table = examples.collection
    proteins = pd.factorize(table["uniprot"].where(table["uniprot"] != "", table["pdb_id"]))[0].tolist()
    runner.learn(meshes, folder, labels, proteins)


def dissimilarities(
    entrant: Entrant, dataset: Dataset, model: Path | None, seed: int, cache: Path, threads: int
) -> np.ndarray:
    queries, collection = (dataset.mesh_paths(role, entrant.track) for role in ("queries", "collection"))
    settings = entrant.settings
    if entrant.name in METHODS:
        runner = Runner.of(entrant.name, entrant.track, seed, dict(settings), cache, threads=threads)
        return runner.matrix(queries, collection, model)
    if entrant.kind == "reference":
        from surfdom.references.tables import tmalign_matrix

        return tmalign_matrix(dataset, threads)
    if entrant.kind == "matrix":
        matrix = read_matrix(Path(settings["file"]), *dataset.ids, settings.get("rows"))
    elif "function" in settings:
        matrix = custom.call_function(settings, queries, collection)
    else:
        with tempfile.TemporaryDirectory(prefix="surfdom-") as scratch:
            output = Path(scratch, "matrix.npy")
            folders = {"queries": queries[0].parent, "collection": collection[0].parent}
            custom.run_command(
                settings, {**folders, "output": output, "threads": threads, "track": entrant.track}
            )
            matrix = read_matrix(output, *dataset.ids, "queries")
    return -matrix if settings.get("similarity") else matrix
