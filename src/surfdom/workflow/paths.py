"""Where a build keeps things, and which code each step's results depend on."""

from surfdom.dataset import recipe
from surfdom.system.install import source_digest

PLAN = "cache/plans/{set}.json"
FETCHED = "cache/structures/{set}.json"  # beside the downloads, so that deleting those deletes it too
PREPARED = "cache/prepared/{key}/status.json"
DESCRIPTIONS = "cache/descriptions"
SELECTION = "results/catalog/selection.tsv"
MANIFEST = "results/{set}/manifest.json"
MODEL = "results/models/{track}/{method}"
MATRIX = "results/matrices/{track}/{method}.tsv"
SCORES = "results/scores"
SCORE_TABLES = {
    name: f"{SCORES}/{name}.tsv"
    for name in (
        "summary",
        "per_query",
        "per_class",
        "composites",
        "confusion",
        "precision_recall",
        "ranking",
    )
}
NOTES = f"{SCORES}/notes.txt"
REPORT = "results/report.html"

SELECTION_CODE = source_digest("catalog", "formats/tables.py")
FETCHING_CODE = source_digest("dataset/gather.py", "structure/fetch.py", "structure/sources.py")
PREPARATION_CODE = source_digest(*recipe.PREPARATION_CODE)
ASSEMBLY_CODE = source_digest("dataset", "catalog/lock.py")
SCORING_CODE = source_digest("evaluation")
REPORT_CODE = source_digest("report", "references")
