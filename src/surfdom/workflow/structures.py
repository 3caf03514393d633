"""The jobs for each structure, which are all known once the files are fetched."""

import json
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from surfdom.catalog.plan import Plan
from surfdom.dataset.worklist import Worklist
from surfdom.preparation.recipe import Recipe
from surfdom.preparation.tasks import Task
from surfdom.system.files import read_json, sha256, short_digest
from surfdom.workflow import paths
from surfdom.workflow.arguments import options
from surfdom.workflow.build import Build, declarable


class Structures:
    """Nothing here may be asked for before `fetch_structures` has finished for every set."""

    def __init__(self, build: Build, environment: str) -> None:
        self._build, self._environment = build, environment
        self.time_limit_s = build.config["time_limit_s"]
        self._about: dict[str, tuple[str, dict[str, Any]]] = {}

    @cached_property
    def plans(self) -> dict[str, Plan]:
        return {name: Plan.load(Path(paths.PLAN.format(set=name))) for name in self._build.sets}

    @cached_property
    def worklist(self) -> Worklist:
        recipe = Recipe(self._build.config, Path(paths.CACHE), self._environment)
        items: dict[str, list[dict[str, Any]]] = {name: [] for name in self.plans}
        for name, plan in self.plans.items():
            for item, record in zip(plan.items, read_json(Path(paths.FETCHED.format(set=name))), strict=True):
                if "reason" in record:
                    items[name].append({key: record[key] for key in ("stage", "reason")})
                    continue
                entries = recipe.add(
                    record["file"], record["sha256"], item.chain, item.residues, item.assembly
                )
                items[name].append(entries)
                self._about |= dict.fromkeys(entries.values(), (str(item), record))
        return Worklist(items, recipe.tasks)

    @cached_property
    def worklist_file(self) -> str:
        return paths.WORKLIST.format(digest=short_digest(json.dumps(vars(self.worklist), default=vars)))

    @cached_property
    def digests(self) -> dict[tuple[str, str], str]:
        """Of the members and meshes of each set and track."""
        return {
            (name, track): short_digest(
                [
                    sha256(Path(paths.PLAN.format(set=name))),
                    [entries.get("reason") or entries[stage] for entries in items],
                ]
            )
            for name, items in self.worklist.items.items()
            for track, stage in (("shape", "surfaces"), ("electro", "potentials"))
            if track == "shape" or track in self._build.config["tracks"]
        }

    def entries_of(self, name: str) -> dict[str, str]:
        """Each with its stage."""
        built = (entries for entries in self.worklist.items[name] if "reason" not in entries)
        return {entry: stage for entries in built for stage, entry in entries.items()}

    def job(self, pattern: str) -> "Job":
        return Job(self, pattern)

    def about(self, entry: str) -> tuple[Task, str, dict[str, Any]]:
        """The task, the structure's name, and what fetching learned of it."""
        return self.worklist.tasks[entry], *self._about[entry]


class Job:
    """What the rule whose output is `pattern` needs to know of the structure behind a digest."""

    def __init__(self, structures: Structures, pattern: str) -> None:
        self._structures, self._pattern = structures, pattern

    def task(self, wildcards: Any) -> Task:
        return self._about(wildcards)[0]

    def name(self, wildcards: Any) -> str:
        return self._about(wildcards)[1]

    def size(self, wildcards: Any) -> dict[str, Any]:
        return self._about(wildcards)[2]

    def file(self, wildcards: Any) -> list[str]:
        return declarable([(self.task(wildcards).source or {})["file"]])

    def source(self, wildcards: Any) -> list[str]:
        return options(self.task(wildcards).source or {})

    def settings(self, wildcards: Any) -> list[str]:
        return options(self.task(wildcards).settings)

    def input(self, position: int) -> Callable[[Any], str]:
        return lambda wildcards: self.task(wildcards).inputs[position]

    def running(self, wildcards: Any, output: Any) -> list[str]:
        """What decides no result. Snakemake reruns nothing for a parameter that takes `output`."""
        worklist = self._structures.worklist_file if self.task(wildcards).inputs else None
        return options({"mend_from": worklist, "time_limit_s": self._structures.time_limit_s})

    def _about(self, wildcards: Any) -> tuple[Task, str, dict[str, Any]]:
        return self._structures.about(self._pattern.format(digest=wildcards.digest))
