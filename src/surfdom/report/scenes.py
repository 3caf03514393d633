"""Light meshes for the report's 3D view: each query, its best hits, and how it lies on them."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from scipy.spatial import KDTree

from surfdom.dataset.layout import Dataset
from surfdom.datatypes.mesh import Mesh
from surfdom.evaluation.scores import Submission
from surfdom.evaluation.truth import Truth
from surfdom.formats import meshlab
from surfdom.formats.meshes import read_mesh
from surfdom.methods.poses import COLUMNS, Match

HITS = 3
MAX_FACES, TOTAL_FACES = 14_000, 900_000  # about 13 bytes each in the page
POTENTIAL_RANGE = 10.0  # kT/e


def scenes(
    dataset: Dataset, rows: Sequence[int], ranking: Submission | None, threads: int
) -> list[dict[str, Any]]:
    """For the queries in `rows`. Hits leave out the query's own protein."""
    track = "electro" if "electro" in dataset.tracks else "shape"
    queries, items = dataset.mesh_paths("queries", track), dataset.mesh_paths("collection", track)
    own_items, faces = Truth.of(dataset).own_items, min(MAX_FACES, TOTAL_FACES // (len(rows) * (1 + HITS)))
    hits: dict[int, list[int]] = {row: [] for row in rows}
    for row in rows if ranking else ():
        assert ranking is not None
        order = np.argsort(ranking.matrix[row], kind="stable")
        hits[row] = order[~np.isin(order, own_items[row])][:HITS].tolist()
    poses = _poses(ranking)
    query_ids, item_ids = dataset.ids
    jobs = (
        delayed(_scene)(
            queries[row].absolute(),
            [(items[at].absolute(), poses.get((query_ids[row], item_ids[at]))) for at in hits[row]],
            faces,
        )
        for row in rows
    )
    result = Parallel(threads)(jobs)
    for row, scene in zip(rows, result, strict=True):
        query = dataset.queries.iloc[row]
        scene["name"] = f"{query['id']}: {query['class']}, {query['pdb_id']} {query['chain']}"
        for at, hit in zip(hits[row], scene["hits"], strict=True):
            item = dataset.collection.iloc[at]
            hit["name"] = f"{item['pdb_id']} {item['chain']} ({item['classes'].replace(';', ', ')})"
    return result


def _poses(ranking: Submission | None) -> dict[tuple[int, int], Match]:
    if ranking is None or ranking.poses is None:
        return {}
    pairs = map(tuple, ranking.poses[["query", "item"]].to_numpy(int).tolist())
    return dict(zip(pairs, map(Match.from_row, ranking.poses[COLUMNS].to_numpy()), strict=True))


def _scene(query_file: Path, hits: list[tuple[Path, Match | None]], faces: int) -> dict[str, Any]:
    query = read_mesh(query_file)
    centre = query.vertices.mean(axis=0, dtype=float)
    scene: dict[str, Any] = {"mesh": _packed(query.moved(np.eye(3), -centre), faces), "hits": []}
    for file, match in hits:
        hit = read_mesh(file)
        rotation, shift, note = np.eye(3), -hit.vertices.mean(axis=0, dtype=float), ""
        if match is not None:
            rotation, shift = match.rotation.T, -match.rotation.T @ match.translation - centre
            note = f"{match.matched_share:.0%} of the query matched, p = {match.p_value:.0e}"
        scene["hits"].append({"mesh": _packed(hit.moved(rotation, shift), faces), "fit": note})
    return scene


def _packed(mesh: Mesh, faces: int) -> dict[str, Any]:
    light = meshlab.decimate(meshlab.cluster(mesh, np.sqrt(1.2 * mesh.area / faces)), faces)
    step = float(np.abs(light.vertices).max()) / 32_000
    arrays = {"vertices": np.rint(light.vertices / step).astype("<i2"), "faces": light.faces.astype("<u2")}
    if mesh.potential is not None:
        stride = 1 + len(mesh.vertices) // 50_000
        nearest = KDTree(mesh.vertices[::stride]).query(light.vertices, 3)[1]
        potential = np.clip(mesh.potential[::stride][nearest].mean(axis=1) / POTENTIAL_RANGE, -1, 1)
        arrays["potential"] = np.rint(127 * potential).astype(np.int8)
    return {
        "step": step,
        **{name: base64.b64encode(array.tobytes()).decode() for name, array in arrays.items()},
    }
