"""Settings as the named arguments of `surfdom step`.

The rules get functions, because Snakemake would look for wildcards in a user's plain text.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from surfdom.catalog.sources import CACHE, catalog_files
from surfdom.preparation.stages import STAGES, stage_settings
from surfdom.workflow import paths
from surfdom.workflow.build import Build

SEPARATOR = ";"  # no name may hold one


def options(settings: Mapping[str, Any]) -> list[str]:
    """A list repeats its option, True is a flag, and None and False are left out."""
    words = []
    for key, given in settings.items():
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                words.append(f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}"))
    return words


@dataclass(frozen=True)
class Arguments:
    build: Build

    def catalog_url(self, wildcards: Any) -> str | None:
        return catalog_files(self.build.config["catalog"]).get(CACHE / wildcards.source / wildcards.name)

    def downloading(self, _wildcards: Any) -> list[str]:
        settings = self.build.config["download"]
        return options(settings | {"attempts": int(settings["attempts"])})

    def benchmark(self, _wildcards: Any) -> list[str]:
        config = self.build.config
        # Only a table's own labels, standing in for families, have to be told from the training ones.
        settings = {
            "composite": [_joined([entry["name"], *entry["of"]]) for entry in config["composites"]],
            "unit": config["collection"]["unit"],
            "queries_per_family": int(config["queries"]["per_family"]),
            "training_family": [] if config["families"] else config["training"]["families"],
        }
        return self._catalog() + options(settings)

    def training(self, _wildcards: Any) -> list[str]:
        training = self.build.config["training"]
        settings = {"training_family": training["families"], "training_size": int(training["per_family"])}
        settings["training_table"] = training["table"]
        return self._catalog() + options(settings)

    def sources(self, _wildcards: Any) -> list[str]:
        return options({"source": self.build.config["structures"]["sources"]})

    def layout(self, wildcards: Any) -> list[str]:
        config = self.build.config
        tracks = [track for track in ("shape", "electro") if track in config["tracks"]]
        share = config["structures"]["max_excluded_share"]
        thinning = {
            "max_identity": config["collection"]["max_identity"] if wildcards.set == "datasets" else None
        }
        lock = {"training_lock": self.build.training_lock(wildcards)}
        return (
            options(
                {
                    "track": tracks,
                    "ply_format": config["ply_format"],
                    "max_excluded_share": share,
                    **thinning,
                    **lock,
                }
            )
            + self._seed()
        )

    def export(self, _wildcards: Any) -> list[str]:
        config = self.build.config
        return options({"vertices": int(config["learning"]["vertices"]), **config["splits"]}) + self._seed()

    def indexing(self, _wildcards: Any) -> list[str]:
        config = self.build.config
        index, stages = config["index"], stage_settings({**config, "tracks": [config["index"]["track"]]})
        settings = [
            f"{STAGES[stage].section}.{key}={json.dumps(value)}"
            for stage, values in stages.items()
            for key, value in values.items()
        ]
        targets = index["targets"] or [paths.DATASET.format(set="datasets")]
        return options({"target": targets, "track": index["track"], "setting": settings})

    def method(self, wildcards: Any) -> list[str]:
        entrant = self.build.entrant(wildcards)
        settings = [f"{key}={value}" for key, value in entrant.settings.items()]
        return options({"method": entrant.name, "track": entrant.track, "option": settings}) + self._seed()

    def labels(self, wildcards: Any) -> list[str]:
        has_labels = self.build.examples(wildcards.entrant) == "training"
        return options({"labels": paths.DATASET.format(set="training") if has_labels else None})

    def model(self, wildcards: Any) -> list[str]:
        return options({"model": [Path(file).parent for file in self.build.model(wildcards)]})

    def custom(self, wildcards: Any) -> list[str]:
        entrant = self.build.entrant(wildcards)
        settings = {key: value for key, value in entrant.settings.items() if key != "tracks"}
        return options({**settings, "track": entrant.track}) + self._seed()

    def imported(self, wildcards: Any) -> list[str]:
        entry = self.build.entrant(wildcards).settings
        return options({key: entry.get(key) for key in ("file", "rows", "similarity")})

    def submissions(self, _wildcards: Any) -> list[str]:
        entrants = zip(self.build.entrants.values(), self.build.matrices, strict=True)
        return options({"matrix": [_joined([e.track, e.kind, e.name, file]) for e, file in entrants]})

    def scoring(self, wildcards: Any) -> list[str]:
        notes = [f"Skipped {name}: {reason}" for name, reason in self.build.config["skipped_methods"].items()]
        return self.submissions(wildcards) + options({"note": notes}) + self._seed()

    def reporting(self, wildcards: Any) -> list[str]:
        return self.submissions(wildcards) + options({"poses": paths.POSE_TABLES})

    def cache(self, _wildcards: Any) -> list[str]:
        return options({"cache": paths.CACHE})

    def title(self, wildcards: Any) -> str:
        entrant = self.build.entrant(wildcards)
        return f"{entrant.name} ({entrant.track})"

    def _seed(self) -> list[str]:
        return options({"seed": int(self.build.config["seed"])})

    def _catalog(self) -> list[str]:
        config = self.build.config
        catalog = config["catalog"]
        return options(
            {
                "source": catalog["source"],
                "catalog": catalog["files"],
                "nmr_resolution": catalog["nmr_resolution"],
                "family": [_joined([family["name"], *family["pfam"]]) for family in config["families"]],
                "queries": config["queries"]["table"],
            }
        )


def _joined(parts: Iterable[str]) -> str:
    return SEPARATOR.join(parts)
