"""A configuration as the rules see it: their targets, inputs and parameters.

A rule's parameters hold only the settings that decide its result, so a change reruns no more than it must.
They are functions, because Snakemake would look for wildcards in a plain JSON string.
"""

import json
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from surfdom.catalog.sources import CACHE, catalog_files
from surfdom.config.methods import Entrant, entrants, supplied_model
from surfdom.dataset.recipe import recipe_keys
from surfdom.errors import InputError
from surfdom.methods.custom import named_files
from surfdom.methods.registry import METHODS
from surfdom.structure.sources import find_on_disk
from surfdom.system.files import file_name, is_url, short_digest
from surfdom.system.install import source_digest
from surfdom.workflow import paths
from surfdom.workflow.needs import Needs
from surfdom.workflow.records import fetched_structure, stored


class Build:
    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = config
        self.started = time.time()
        self.needs = Needs(config)
        self.entrants = {(entrant.track, file_name(entrant.name)): entrant for entrant in entrants(config)}
        self.matrices = [paths.MATRIX.format(track=track, method=name) for track, name in self.entrants]
        needs_labels = any(self._learns_from(entrant) == "training" for entrant in self.entrants.values())
        self.sets = ["datasets", "training"] if needs_labels else ["datasets"]

        queries = [config["queries"]["table"]] if config["queries"]["table"] else []
        self.catalog_tables = [*map(str, catalog_files(config["catalog"])), *queries]
        # Each target lists the checkpoints before it; Snakemake would otherwise not notice that one is stale.
        self.plans = [paths.SELECTION, *(paths.PLAN.format(set=name) for name in self.sets)]
        self.downloads = [*self.plans, *(paths.FETCHED.format(set=name) for name in self.sets)]
        contents = ["manifest.json", "queries.tsv", "collection.tsv", "structures", *config["tracks"]]
        self.datasets = [
            *self.downloads,
            *(f"results/{name}/{part}" for name in self.sets for part in contents),
        ]
        self.scores = [*self.datasets, *self.matrices, *paths.SCORE_TABLES.values()]
        self.everything = [*self.scores, paths.REPORT]

    def catalog_url(self, wildcards: Any) -> str | None:
        return catalog_files(self.config["catalog"]).get(CACHE / wildcards.source / wildcards.name)

    def local_tables(self, wildcards: Any) -> str:
        return _fingerprint(table for table in self.catalog_tables if not Path(table).is_relative_to(CACHE))

    def benchmark_selection(self, wildcards: Any) -> str:
        settings = {key: self.config[key] for key in ("catalog", "families", "composites", "queries")}
        # Only a table's own labels, standing in for families, have to be told from the training ones.
        training = [] if self.config["families"] else self.config["training"]["families"]
        return json.dumps(settings | {"training": {"families": training}})

    def training_selection(self, wildcards: Any) -> str:
        return json.dumps({key: self.config[key] for key in ("catalog", "families", "queries", "training")})

    def local_structures(self, wildcards: Any) -> str:
        """As inputs these would be known too late, when Snakemake had planned on their old checksums."""
        folders = [source for source in self.config["structures"]["sources"] if not is_url(source)]
        items = stored(paths.PLAN.format(set=wildcards.set)).get("items", [])
        files = (item["file"] or find_on_disk(folders, item["pdb_id"]) for item in items)
        return _fingerprint(filter(None, files))

    def fetching(self, wildcards: Any) -> str:
        return json.dumps({key: self.config["structures"][key] for key in ("sources", "max_excluded_share")})

    def prepared(self, fetched: str) -> list[str]:
        records = stored(str(fetched))
        return [paths.PREPARED.format(key=key) for key, record in records.items() if "reason" not in record]

    def recipe(self, wildcards: Any) -> str:
        return json.dumps(recipe_keys(self.config), sort_keys=True)

    def structure_checksum(self, wildcards: Any) -> str:
        return fetched_structure(wildcards.key).get("sha256", "")

    def assembly(self, wildcards: Any) -> str:
        settings = recipe_keys(self.config) | {"seed": self.config["seed"]}
        return json.dumps({"settings": settings, "share": self.config["structures"]["max_excluded_share"]})

    def examples(self, wildcards: Any) -> str:
        with_labels = self._learns_from(self._entrant(wildcards)) == "training"
        return paths.MANIFEST.format(set="training" if with_labels else "datasets")

    def entrant_settings(self, wildcards: Any) -> str:
        entrant = self._entrant(wildcards)
        return json.dumps(
            {"entrant": asdict(entrant), "seed": self.config["seed"], "model": self._model(entrant)}
        )

    def entrant_code(self, wildcards: Any) -> str:
        entrant = self._entrant(wildcards)
        if entrant.name in METHODS:
            return METHODS[entrant.name].code_digest
        return source_digest("references" if entrant.kind == "reference" else "evaluation/matrices.py")

    def entrant_files(self, wildcards: Any) -> list[str]:
        entrant = self._entrant(wildcards)
        if entrant.kind == "matrix":
            return [entrant.settings["file"]]
        if entrant.kind == "custom":
            return named_files(entrant.settings)
        supplied = supplied_model(self.config, entrant.name, entrant.track)
        if supplied is not None:
            return sorted(map(str, Path(supplied).glob("*.safetensors")))
        return list(filter(None, [self._model(entrant)]))

    def local_entrant_files(self, wildcards: Any) -> str:
        is_ours = self._learns_from(self._entrant(wildcards)) != "nothing"
        return _fingerprint([] if is_ours else self.entrant_files(wildcards))

    def scoring(self, wildcards: Any) -> str:
        listed = [
            {"method": entrant.name, "track": entrant.track, "kind": entrant.kind, "file": matrix}
            for entrant, matrix in zip(self.entrants.values(), self.matrices, strict=True)
        ]
        return json.dumps(
            {"matrices": listed, "seed": self.config["seed"], "skipped": self.config["skipped_methods"]}
        )

    def _entrant(self, wildcards: Any) -> Entrant:
        if (wildcards.track, wildcards.method) not in self.entrants:
            raise InputError(
                f"the configuration has no method {wildcards.method} on the {wildcards.track} track"
            )
        return self.entrants[wildcards.track, wildcards.method]

    def _learns_from(self, entrant: Entrant) -> str:
        if entrant.name not in METHODS or supplied_model(self.config, entrant.name, entrant.track):
            return "nothing"
        return METHODS[entrant.name].learns_from

    def _model(self, entrant: Entrant) -> str | None:
        if self._learns_from(entrant) == "nothing":
            return supplied_model(self.config, entrant.name, entrant.track)
        return paths.MODEL.format(track=entrant.track, method=entrant.name)


def _fingerprint(files: Iterable[str | Path]) -> str:
    """Changes when a user's file does, even for an older one, which Snakemake by itself would pass over."""
    found = (Path(file).stat() for file in files if Path(file).exists())
    return short_digest([(status.st_size, status.st_mtime_ns) for status in found])
