"""The names of what a build writes beside its datasets, relative to `results/`."""

from itertools import product

SELECTIONS = {"datasets": "catalog/selection.tsv", "training": "catalog/training_selection.tsv"}
SCORE_TABLES = (
    "summary",
    "per_query",
    "per_class",
    "composites",
    "confusion",
    "precision_recall",
    "ranking",
    "differences",
)
NOTES = "notes.txt"
SIMILARITIES = "query_similarity.tsv"
REPORT = "report.html"

_TRACKS, _PROTOCOLS = ("shape", "electro"), ("paper", "strict")
_FIGURES = (
    "upset",
    *(f"scores_{protocol}" for protocol in _PROTOCOLS),
    *map("_".join, product(("precision_recall", "confusion"), _TRACKS, _PROTOCOLS)),
    *(f"query_{measure}" for measure in ("tm_score", "rmsd", "gdt_ts", "lddt")),
)
FIGURES = [f"figures/{name}.{suffix}" for name in _FIGURES for suffix in ("svg", "png")]
SCORE_FILES = [*(f"{name}.tsv" for name in SCORE_TABLES), SIMILARITIES]
FIXED_NAMES = {*SELECTIONS.values(), *(f"scores/{name}" for name in (*SCORE_FILES, NOTES)), REPORT, *FIGURES}
