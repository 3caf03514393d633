"""What an export says of itself: the table of features, and the data card."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from surfdom.dataset.identity import as_share
from surfdom.dataset.layout import Dataset
from surfdom.learning.features import FEATURES
from surfdom.learning.loading import SPLITS

_ARRAYS = [
    ("vertices", "Å", "Positions, in the entry's own frame"),
    ("faces", "", "Triangles, as vertex indices, facing outward"),
    ("normals", "", "Outward, of unit length"),
    ("residues", "", "Each vertex's nearest residue, as an index into residue_names"),
    ("residue_names", "", "Type and author number, such as LYS46A, after the chain if there are several"),
]


def feature_table(names: list[str]) -> pd.DataFrame:
    rows = [(name, name, "", unit, meaning) for name, unit, meaning in _ARRAYS]
    rows += [
        (name, "features", str(at), FEATURES[name].unit, FEATURES[name].meaning)
        for at, name in enumerate(names)
    ]
    return pd.DataFrame(rows, columns=["name", "array", "column", "unit", "meaning"])


def data_card(dataset: Dataset, record: Mapping[str, Any], audit: pd.DataFrame) -> str:
    manifest, splits = dataset.manifest, record["splits"]
    sizes = Counter(item["split"] for item in record["items"])
    groups = "whole classes and sequence clusters" if splits["by"] == "family" else "whole sequence clusters"
    source = manifest.get("inputs", {}).get("catalog", {}).get("source")
    identity = as_share(splits["max_identity"])
    paragraphs = [
        "# Protein surfaces for machine learning",
        f"{len(dataset.collection)} surfaces in {len(dataset.classes)} classes, and {len(dataset.queries)} "
        f"queries, exported by surfdom {record['surfdom']}. Each is a closed mesh of at most "
        f"{record['vertices']} vertices in a NumPy `.npz` file. `features.tsv` describes its arrays, and "
        "`items.tsv` has its entry, labels and split.",
        "## Splits",
        _listed(f"{name}: {sizes[name]} items" for name in SPLITS),
        f"They are made of {groups}, from the seed {record['seed']}. No pair across two splits has more "
        f"than {identity:.0%} identity: the identical residues of a local BLOSUM62 alignment, over the "
        "shorter length. The queries are in no split, and may be like any item.",
        f"Low identity does not make a fold new: {(audit['tm_score'] > 0.5).sum()} of the {len(audit)} "
        "held-out items have a TM-score above 0.5 with their nearest training item by sequence. "
        "`audit.tsv` lists them all.",
        _listed(record["notes"]),
        "## How the surfaces were made",
        f"The chains and labels come from the catalog source `{source}`. "
        f"{(dataset.excluded['stage'] != 'selection').sum()} structures failed and are left out.",
        _listed(f"{name}: `{json.dumps(value)}`" for name, value in manifest["settings"].items()),
        f"Tools: {', '.join(f'{name} {version}' for name, version in manifest['tools'].items())}.",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _listed(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
