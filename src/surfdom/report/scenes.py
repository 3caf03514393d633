"""Light meshes for the report's 3D view: each query, its best hits, and how it lies on them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from surfdom.dataset.layout import Dataset
from surfdom.evaluation.scores import Submission
from surfdom.evaluation.truth import Truth
from surfdom.formats.meshes import read_mesh
from surfdom.methods.poses import COLUMNS, Match
from surfdom.report.rendering import packed_mesh

HITS = 3
MAX_FACES, TOTAL_FACES = 14_000, 900_000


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
        scene["name"] = f"{query['id']}: {query['pdb_id']} {query['chain']} ({query['class']})"
        for at, hit in zip(hits[row], scene["hits"], strict=True):
            item = dataset.collection.iloc[at]
            hit["name"] = f"{item['pdb_id']} {item['chain']} ({item['classes'].replace(';', ', ')})"
    return result


def _poses(ranking: Submission | None) -> dict[tuple[int, int], Match]:
    if ranking is None or ranking.poses is None:
        return {}
    pairs = map(tuple, ranking.poses[["query", "item"]].to_numpy(int).tolist())
    return dict(zip(pairs, map(Match.from_row, ranking.poses[COLUMNS].to_numpy(float)), strict=True))


def _scene(query_file: Path, hits: list[tuple[Path, Match | None]], faces: int) -> dict[str, Any]:
    query = read_mesh(query_file)
    centre = query.vertices.mean(axis=0, dtype=float)
    scene: dict[str, Any] = {"mesh": packed_mesh(query, centre, faces), "hits": []}
    for file, match in hits:
        hit = read_mesh(file)
        rotation, shift, note = np.eye(3), -hit.vertices.mean(axis=0, dtype=float), ""
        if match is not None:
            rotation, shift = match.rotation.T, -match.rotation.T @ match.translation - centre
            note = f"{match.matched_share:.0%} of the query matched"
            note += "" if np.isnan(match.p_value) else f", p = {match.p_value:.0e}"
        scene["hits"].append(
            {"mesh": packed_mesh(hit.moved(rotation, shift), np.zeros(3), faces), "fit": note}
        )
    return scene
