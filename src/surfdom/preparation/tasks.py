"""Running a stage into the cache, and reading its product back. A damaged entry is made again."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from surfdom.cache.code import library_version
from surfdom.cache.entries import Entry, cached
from surfdom.errors import StructureError
from surfdom.preparation.stages import STAGES, programs_of


@dataclass(frozen=True)
class Task:
    stage: str
    settings: dict[str, Any]
    inputs: list[str]  # the entries of earlier stages
    source: dict[str, Any] | None = None  # for the first stage


@dataclass(frozen=True, eq=False)
class Made:
    """A product, with the settings and tools that it and all before it were made with."""

    product: Any
    settings: dict[str, Any]
    tools: dict[str, str | None]


@dataclass(frozen=True)
class Worker:
    task_of: Callable[[str], Task]  # asked only for an entry that is missing or damaged
    time_limit_s: float

    def make(self, task: Task) -> Entry:
        """Bad data is a result too, which later stages pass on."""
        stage = STAGES[task.stage]
        try:
            earlier = [self.read(name, path) for name, path in zip(stage.after, task.inputs, strict=True)]
            inputs = [made.product for made in earlier] or [task.source]
            entry = stage.run(*inputs, self.time_limit_s, **task.settings).to_entry()
        except StructureError as error:
            return Entry({}, {"failure": [error.stage, error.reason]})
        settings = {name: values for made in earlier for name, values in made.settings.items()}
        tools = {name: version for made in earlier for name, version in made.tools.items()}
        tools |= {name: library_version(name) for name in stage.libraries}
        tools |= {program.name: program.version() for program in programs_of(task.stage, task.settings)}
        settings[stage.section] = dict(sorted(task.settings.items()))
        return Entry(entry.arrays, {"measured": entry.record, "settings": settings, "tools": tools})

    def read(self, stage: str, path: str) -> Made:
        """Raises StructureError if the structure is bad data."""
        entry = cached(Path(path), lambda: self.make(self.task_of(path)))
        if "failure" in entry.record:
            raise StructureError(*entry.record["failure"])
        product = STAGES[stage].product.from_entry(Entry(entry.arrays, entry.record["measured"]))
        return Made(product, entry.record["settings"], entry.record["tools"])
