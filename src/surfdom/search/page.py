"""The hits as one HTML file that needs nothing else."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from surfdom.datatypes.mesh import Mesh
from surfdom.datatypes.residues import parse_ranges
from surfdom.datatypes.trace import Residues
from surfdom.methods.poses import COLUMNS, Match, PoseMethod
from surfdom.report.rendering import packed_mesh, render
from surfdom.search.matching import asked
from surfdom.search.subjects import Subject
from surfdom.system.files import write_text

MAX_QUERIES, MAX_ROWS, MAX_IN_3D = 200, 200, 150
MAX_FACES, TOTAL_FACES = 12_000, 900_000
_NUMBERS = {
    "dissimilarity": ("Dissimilarity", "{:.3f}"),
    "e_value": ("E-value", "{:.2g}"),
    "matched_share": ("Matched", "{:.0%}"),
    "potential_similarity": ("Potential", "{:.2f}"),
    "copies": ("Copies", "{:.0f}"),
    "aligned": ("Aligned", "{:.0f}"),
    "rmsd": ("RMSD (Å)", "{:.1f}"),
}


def write_page(
    page: Path,
    table: pd.DataFrame,
    queries: Sequence[Subject],
    targets: Sequence[Subject],
    method: PoseMethod,
    top: int,
    rounds: int,
) -> None:
    """`table` is best first, with the query and the target as indices."""
    groups = [rows.head(MAX_ROWS) for _, rows in table.groupby("query")][:MAX_QUERIES]
    in_3d = max(1, min(top, MAX_IN_3D // len(groups)))
    faces = min(MAX_FACES, TOTAL_FACES // (len(groups) * (1 + in_3d)))
    shown = {name: form for name, form in _NUMBERS.items() if table[name].notna().any()}
    scenes = []
    for rows in groups:
        query = queries[rows["query"].iloc[0]]
        records = rows.astype(dict.fromkeys(shown, float)).to_dict("records")
        scene = _scene(query, [(targets[row["target"]], row) for row in records[:in_3d]], method, faces)
        scenes.append(scene | {"rows": [_row(targets[row["target"]], row, shown) for row in records]})
    text = render(
        "hits.html",
        scenes=scenes,
        headings=[heading for heading, _ in shown.values()],
        query_count=len(queries),
        target_count=len(targets),
        max_rows=MAX_ROWS,
        rounds=rounds,
        is_site=queries[0].site is not None,
    )
    write_text(page, text)


def _scene(
    query: Subject, hits: list[tuple[Subject, dict[str, Any]]], method: PoseMethod, faces: int
) -> dict[str, Any]:
    """Everything lies in the query's frame, about its centre. A site is in the middle, facing the reader."""
    ours, asking = method.as_target(query.description()), asked(method, query)
    mesh = method.surface(ours)
    centre = mesh.vertices.mean(axis=0, dtype=float)
    scene: dict[str, Any] = {"name": f"{query.name} {query.label}".strip()}

    def takes_part(light: Mesh) -> np.ndarray:
        return method.takes_part(asking, light.vertices)

    if query.site:
        is_site = takes_part(mesh)
        centre, outward = (
            mesh.vertices[is_site].mean(axis=0, dtype=float),
            mesh.vertices[is_site].mean(axis=0) - centre,
        )
        facing = mesh.vertex_normals[is_site].mean(axis=0) + 0.005 * outward
        scene |= {
            "facing": facing.tolist(),
            "reach": 2.2 * float(np.linalg.norm(mesh.vertices[is_site] - centre, axis=1).max()),
        }
    views = []
    for target, row in hits:
        match = Match.from_row(np.array([row[name] for name in COLUMNS], float))
        hit = method.surface(method.as_target(target.description()))
        hit = Mesh(match.back(hit.vertices).astype(np.float32), hit.faces)
        packed = packed_mesh(
            hit, centre, faces, lambda light: method.match_values(light, ours) * takes_part(light)
        )
        note = f"{match.matched_share:.0%} of the {'site' if query.site else 'query'} matched"
        chance = "" if math.isnan(row["e_value"]) else f", e = {row['e_value']:.2g}"
        views.append({"name": f"{target.name} {target.label}".strip(), "mesh": packed, "fit": note + chance})
    return scene | {
        "mesh": packed_mesh(mesh, centre, faces, takes_part if query.site else None),
        "hits": views,
    }


def _row(target: Subject, row: dict[str, Any], shown: dict[str, tuple[str, str]]) -> dict[str, Any]:
    cells = [
        [None, ""] if math.isnan(row[name]) else [row[name], form.format(row[name])]
        for name, (_, form) in shown.items()
    ]
    residues = target.residues()
    return {
        "name": target.name,
        "label": target.label,
        "ranges": row["ranges"],
        "cells": cells,
        "length": len(residues.labels) if residues else 0,
        "spans": _spans(residues, row["ranges"]) if residues and row["ranges"] else [],
    }


def _spans(residues: Residues, ranges: str) -> list[list[int]]:
    place = {pair: at for at, pair in enumerate(zip(residues.chains, residues.labels, strict=True))}
    return [[place[span.chain, span.start], place[span.chain, span.end] + 1] for span in parse_ranges(ranges)]
