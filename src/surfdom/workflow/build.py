"""A configuration as the rules see it: which sets and entrants there are, and what each target asks for."""

import re
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from surfdom.config.methods import Entrant, entrants, supplied_model
from surfdom.methods.models import MODEL_FILE
from surfdom.methods.registry import METHODS
from surfdom.system.files import file_name
from surfdom.workflow import paths


class Build:
    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = config
        self.started = time.time()
        self.entrants = {
            f"{entrant.track}/{file_name(entrant.name)}": entrant for entrant in entrants(config)
        }
        self.built_in = self.of_kind("method", "control")
        needs_labels = any(self.examples(key) == "training" for key in self.built_in)
        self.sets = ["datasets", "training"] if needs_labels else ["datasets"]

        queries = [config["queries"]["table"]] if config["queries"]["table"] else []
        self.tables = [*config["catalog"]["files"], *queries, *filter(None, [config["training"]["table"]])]
        self.manifests = [paths.MANIFEST.format(set=name) for name in self.sets]
        self.matrices = [paths.MATRIX.format(entrant=key) for key in self.entrants]
        self.poses = [paths.POSES.format(entrant=key) for key in self.built_in]
        # Each target lists all before it: Snakemake would otherwise not notice that one is missing.
        self.catalog = [
            path for name in self.sets for path in (paths.SELECTIONS[name], paths.PLAN.format(set=name))
        ]
        self.fetched = [paths.FETCHED.format(set=name) for name in self.sets]
        self.downloads = [*self.catalog, *self.fetched]
        self.datasets = [*self.downloads, *self.manifests]
        self.scores = [*self.datasets, *self.matrices, *paths.SCORE_TABLES.values()]
        self.learning = [*self.datasets, paths.EXPORTED_ITEMS]
        self.indexed = [] if config["index"]["targets"] else self.datasets
        self.index_jobs = [paths.INDEX_JOB.format(job=job) for job in range(int(config["index"]["jobs"]))]
        self.index = [*self.indexed, paths.INDEX_SKIPPED]
        self.everything = [*self.scores, paths.SIMILARITIES, paths.REPORT]

    def of_kind(self, *kinds: str) -> list[str]:
        return [key for key, entrant in self.entrants.items() if entrant.kind in kinds]

    def pattern(self, *kinds: str) -> str:
        """A constraint on the wildcard `entrant`."""
        return "|".join(map(re.escape, self.of_kind(*kinds))) or "(?!)"

    def entrant(self, wildcards: Any) -> Entrant:
        return self.entrants[wildcards.entrant]

    def examples(self, key: str) -> str | None:
        """The set that a built-in method has to learn from, if any."""
        entrant = self.entrants[key]
        if supplied_model(self.config, entrant.name, entrant.track):
            return None
        return {"collection": "datasets", "training": "training"}.get(METHODS[entrant.name].learns_from)

    def model(self, wildcards: Any) -> list[str]:
        entrant = self.entrant(wildcards)
        if supplied := supplied_model(self.config, entrant.name, entrant.track):
            return [str(Path(supplied, MODEL_FILE))]
        return [paths.MODEL.format(entrant=wildcards.entrant)] if self.examples(wildcards.entrant) else []

    def described_examples(self, wildcards: Any) -> str:
        return paths.DESCRIPTIONS.format(set=self.examples(wildcards.entrant), entrant=wildcards.entrant)

    def training_lock(self, wildcards: Any) -> list[str]:
        """The benchmark's lock table holds the training set's too."""
        is_wanted = wildcards.set == "datasets" and "training" in self.sets
        return [paths.LOCK.format(set="training")] * is_wanted

    def table_files(self, _wildcards: Any) -> list[str]:
        return declarable(self.tables)

    def model_file(self, wildcards: Any) -> list[str]:
        return declarable(self.model(wildcards))

    def matrix_file(self, wildcards: Any) -> list[str]:
        return declarable([self.entrant(wildcards).settings["file"]])


def declarable(files: Iterable[str]) -> list[str]:
    """Snakemake takes braces in an input for a wildcard, with no escape. Such a file counts by its digest."""
    return [file for file in files if "{" not in file and "}" not in file]
