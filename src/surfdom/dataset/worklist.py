"""Which cache entries make up each item of a build, and how each entry is made."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from surfdom.preparation.tasks import Task
from surfdom.system.files import read_json, write_text


@dataclass(frozen=True)
class Worklist:
    # By set, for each item of its plan: the entry of each stage, or the `stage` and `reason` of a failure.
    items: dict[str, list[dict[str, Any]]]
    tasks: dict[str, Task]

    def save(self, path: Path) -> None:
        write_text(path, json.dumps(vars(self), default=vars))

    @classmethod
    def load(cls, path: Path) -> "Worklist":
        stored = read_json(path)
        return cls(stored["items"], {entry: Task(**task) for entry, task in stored["tasks"].items()})
