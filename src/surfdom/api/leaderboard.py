"""What a submission is scored beside, and on which items."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from surfdom.dataset.layout import Dataset, find_dataset, load_dataset
from surfdom.errors import InputError
from surfdom.evaluation.matrices import read_matrix
from surfdom.evaluation.scores import Submission, mean_average_precision
from surfdom.evaluation.truth import Truth
from surfdom.formats.tables import read_tsv
from surfdom.learning.loading import open_export
from surfdom.methods.registry import what_it_uses
from surfdom.system.files import file_name


def baselines(folder: Path, dataset: Dataset, taken: Submission) -> list[Submission]:
    """The methods that a build has scored, on the very same numbering."""
    root = find_dataset(folder)
    summary = root.parent / "scores/summary.tsv" if root else None
    if root is None or summary is None or not summary.is_file():
        raise InputError(f"{folder}: no scores of a build; `surfdom build scores` writes them to results/")
    if load_dataset(root).fingerprint != dataset.fingerprint:
        raise InputError(
            f"{folder}: its dataset is not {dataset.folder}, so its scores cannot stand beside these"
        )
    scored = read_tsv(summary, ["map"]).query("kind != 'chance' and protocol == 'paper'")
    truth, found = Truth.of(dataset), []
    for row in scored.itertuples():
        if (row.track, row.method) == (taken.track, taken.method):
            raise InputError(f"the build has a method named {row.method} too; give yours another with --name")
        matrix = read_matrix(
            root.parent / "matrices" / row.track / f"{file_name(row.method)}.tsv", *dataset.ids
        )
        if not np.isclose(mean_average_precision(truth, matrix), row.map, atol=1e-6, equal_nan=True):
            raise InputError(f"{summary} is from an earlier dataset; run `surfdom build scores` again")
        found.append(
            Submission(row.method, row.track, row.kind, matrix, uses=what_it_uses(row.method, row.kind))
        )
    return found


def on_split(
    dataset: Dataset, submissions: list[Submission], split: str, export: Path | None
) -> tuple[Dataset, list[Submission]]:
    """Every query, against the items of one split."""
    root, record = open_export(export or dataset.folder.parent)
    if record["dataset"] != dataset.fingerprint:
        raise InputError(f"{root} was exported from another dataset than {dataset.folder}")
    kept = np.isin(dataset.ids[1], [item["id"] for item in record["items"] if item["split"] == split])
    if not kept.any():
        raise InputError(f"{root}: the {split} split is empty")
    narrowed = replace(dataset, collection=dataset.collection[kept].reset_index(drop=True))
    return narrowed, [replace(entry, matrix=entry.matrix[:, kept]) for entry in submissions]
