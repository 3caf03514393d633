"""The input functions that tell Snakemake which rules are due."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError
from snakemake.io import ancient

from surfdom.errors import SurfdomError
from surfdom.workflow import paths
from surfdom.workflow.build import Build
from surfdom.workflow.receipts import mark_due, receipt_holds
from surfdom.workflow.steps import Step, Steps
from surfdom.workflow.structures import Structures

StepOf = Callable[[Any], Step]


class Planner:
    """Only the main process decides. A job on a cluster plans again, and must find the same paths."""

    def __init__(self, build: Build, checkpoints: Any, is_main_process: bool, environment: str) -> None:
        self.structures = Structures(build, environment)
        self.steps = Steps(build, self.structures, self._await_structures)
        self._build, self._checkpoints, self._decides = build, checkpoints, is_main_process
        self._is_due: dict[str, bool] = {}
        self.has_worklist = False

    def due(self, step_of: StepOf) -> Callable[[Any], str]:
        def file(wildcards: Any) -> str:
            step = step_of(wildcards)
            path = paths.DUE.format(digest=step.digest)
            return path if self._decide(step) else ancient(path)

        return file

    def datasets(self, step_of: StepOf) -> Callable[[Any], list[str]]:
        """Assembling again does not rerun a step whose own meshes stay the same.

        One that is due lists every set, since Snakemake overlooks what lies only behind a job that it skips.
        """

        def manifests(wildcards: Any) -> list[str]:
            is_due = self._decide(step_of(wildcards))
            return [path if is_due else ancient(path) for path in self._build.manifests]

        return manifests

    def indexed(self, wildcards: Any) -> list[str]:
        return self.datasets(self.steps.index)(wildcards) if self._build.indexed else []

    def prepared(self, wildcards: Any) -> list[str]:
        """Cleaned atoms are not read, but a job that Snakemake makes again would otherwise hide assembly."""
        self._await_structures()
        entries = self.structures.entries_of(wildcards.set)
        return [entry for entry, stage in entries.items() if stage != "cleaned" or Path(entry).exists()]

    def worklist(self, _wildcards: Any) -> str:
        self._await_structures()
        return ancient(self.structures.worklist_file)

    def earlier_download(self, wildcards: Any) -> list[str]:
        """One set is fetched after the other, so that the limit on connections holds for the whole build."""
        is_first = wildcards.set == "datasets"
        fetched = paths.FETCHED.format(set="datasets")
        return (
            []
            if is_first
            else [fetched if self._decide(self.steps.fetching(wildcards)) else ancient(fetched)]
        )

    def _await_structures(self) -> None:
        """It waits for every set: a later checkpoint would make Snakemake submit running groups again."""
        if self._decides and not self.has_worklist:
            for name in self._build.sets:
                self._checkpoints.fetch_structures.get(set=name)
            self.structures.worklist.save(Path(self.structures.worklist_file))
            self.has_worklist = True

    def _decide(self, step: Step) -> bool:
        if self._decides and step.digest not in self._is_due:
            due = Path(paths.DUE.format(digest=step.digest))
            is_due = not (receipt_holds(due) and step.still_holds())
            if is_due:
                _stop_if_blocked(step)
            if is_due or not due.exists():
                mark_due(due)
            self._is_due[step.digest] = is_due
        return self._is_due.get(step.digest, False)


def _stop_if_blocked(step: Step) -> None:
    try:
        step.check_way()
    except SurfdomError as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        raise WorkflowError(str(error)) from None
