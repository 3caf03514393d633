"""Results as lines for a terminal."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from surfdom.dataset.layout import Dataset
from surfdom.learning.loading import SPLITS
from surfdom.report.names import METRIC_NAMES, USES


def dataset_lines(dataset: Dataset) -> list[str]:
    failed = dataset.excluded[dataset.excluded["stage"] != "selection"]
    lines = [
        f"Dataset: {dataset.folder} ({len(dataset.queries)} queries, {len(dataset.collection)} surfaces, "
        f"{len(failed)} failed)"
    ]
    lines += [f"  excluded {row.pdb_id} {row.chain}: {row.reason}" for row in failed.head(10).itertuples()]
    lines += ["  and more, in excluded.tsv"] if len(failed) > 10 else []
    changes = dataset.manifest["inputs"]["changed_since_lock"]
    return lines + [f"  changed since the lock table, {name}: {change}" for name, change in changes.items()]


def score_lines(summary: pd.DataFrame) -> list[str]:
    """Both protocols side by side, with references after the methods that see surfaces only."""
    width = max(8, *(len(name) + 2 for name in summary["method"]))
    headings = "".join(f"{name:>6}" for name in ("NN", "FT", "ST", "MRR", "mAP"))
    lines = [f"{'':{8 + width}}{'all items':>30}  {'own protein left out':>30}"]
    lines.append(f"{'track':8}{'method':{width}}{headings}  {headings}")
    ordered = summary.sort_values("kind", key=lambda kinds: kinds == "reference", kind="stable")
    for (track, method), rows in ordered.groupby(["track", "method"], sort=False):
        values = rows[list(METRIC_NAMES)].apply(pd.to_numeric).to_numpy()
        cells = "  ".join("".join(f"{value:6.2f}" for value in row) for row in values).replace("nan", "  -")
        note = f"  ({USES[uses]})" if (uses := rows.iloc[0].get("uses")) else ""
        lines.append(f"{track:8}{method:{width}}{cells}{note}")
    return lines


def export_lines(folder: Path, record: Mapping[str, Any]) -> list[str]:
    sizes = Counter(item["split"] for item in record["items"])
    notes = record["notes"]
    lines = [f"Export: {folder} ({', '.join(f'{sizes[name]} {name}' for name in SPLITS)})"]
    return (
        lines
        + [f"  {note}" for note in notes[:10]]
        + [f"  and {len(notes) - 10} more, in README.md"] * (len(notes) > 10)
    )
