"""Where a build keeps things."""

from surfdom.dataset import results

CACHE = "cache"
PLAN = "cache/plans/{set}.json"
FETCHED = "cache/plans/{set}.fetched.json"
CLEANED = "cache/cleaned/{digest}.npz"
PROTONATED = "cache/protonated/{digest}.npz"
SURFACE = "cache/surfaces/{digest}.npz"
POTENTIAL = "cache/potentials/{digest}.npz"
WORKLIST = "cache/worklists/{digest}/worklist.json"
DUE = "cache/receipts/{digest}/due"
DESCRIPTIONS = "cache/described/{set}/{entrant}.tsv"  # an entrant is TRACK/METHOD
POSE_TABLES = "cache/poses"
POSES = POSE_TABLES + "/{entrant}.tsv"
REPORT_FIGURES = "cache/figures"
NUMBERINGS = ".surfdom/numberings"  # not in the cache, since nothing can make it again

SELECTIONS = {name: f"results/{path}" for name, path in results.SELECTIONS.items()}
DATASET = "results/{set}"
MANIFEST = "results/{set}/manifest.json"
LOCK = "results/{set}/lock.tsv"
EXPORT = "results/learning"
EXPORTED_ITEMS = f"{EXPORT}/items.tsv"
INDEX = "results/index"
INDEX_SKIPPED = f"{INDEX}/skipped.tsv"
INDEX_PLAN = "cache/index/plan.json"
INDEX_JOB = "cache/index/job-{job}.txt"
MODEL = "results/models/{entrant}/model.safetensors"
MATRIX = "results/matrices/{entrant}.tsv"
SCORES = "results/scores"
SCORE_TABLES = {name: f"{SCORES}/{name}.tsv" for name in results.SCORE_TABLES}
NOTES = f"{SCORES}/{results.NOTES}"
SIMILARITIES = f"{SCORES}/{results.SIMILARITIES}"
REPORT = f"results/{results.REPORT}"

LOGS = {
    "download": "logs/download_catalog/{source}/{name}.log",
    "select": "logs/select/{set}.log",
    "fetch": "logs/fetch/{set}.log",
    "cleaned": "logs/clean/{digest}.log",
    "protonated": "logs/protonate/{digest}.log",
    "surfaces": "logs/surface/{digest}.log",
    "potentials": "logs/potential/{digest}.log",
    "assemble": "logs/assemble/{set}.log",
    "export": "logs/export_learning.log",
    "plan_index": "logs/index/plan.log",
    "index": "logs/index/job-{job}.log",
    "finish_index": "logs/index/finish.log",
    "describe": "logs/describe/{set}/{entrant}.log",
    "learn": "logs/learn/{entrant}.log",
    "compare": "logs/compare/{entrant}.log",
    "queries": "logs/compare_queries.log",
    "score": "logs/score.log",
    "report": "logs/report.log",
}
COSTS = "logs/costs.tsv"
