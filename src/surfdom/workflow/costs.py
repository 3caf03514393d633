"""What a build cost, from the last line of each job's log."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from surfdom.dataset.worklist import Worklist
from surfdom.formats.tables import write_tsv
from surfdom.system.costs import cost_so_far
from surfdom.system.programs import last_line
from surfdom.workflow import COST, paths


def collect_costs(worklist: Worklist, entrants: Sequence[str]) -> pd.DataFrame:
    """Jobs, CPU seconds and peak memory by stage, for the latest run of each job. Also saved in the logs."""
    logs, sets = paths.LOGS, list(worklist.items)
    names = [
        *map(str, Path().glob(logs["download"].format(source="*", name="*"))),
        *(logs[step].format(set=name) for step in ("select", "fetch") for name in sets),
        *(logs[task.stage].format(digest=Path(entry).stem) for entry, task in worklist.tasks.items()),
        *(logs["assemble"].format(set=name) for name in sets),
        *(
            logs[step].format(set=name, entrant=entrant)
            for entrant in entrants
            for step in ("describe", "learn", "compare")
            for name in sets
        ),
        *(logs[step] for step in ("export", "queries", "score", "report", "plan_index", "finish_index")),
        *map(str, Path().glob(logs["index"].format(job="*"))),
    ]
    rows = []
    for log in filter(Path.exists, map(Path, dict.fromkeys(names))):
        line = last_line(log.read_text(errors="replace"))
        if line.startswith(COST):
            rows.append(json.loads(line.removeprefix(COST)))
    jobs = pd.DataFrame(rows, columns=["stage", "cpu_s", "memory_mb"]).groupby("stage", sort=False)
    table = jobs.agg(jobs=("cpu_s", "size"), cpu_s=("cpu_s", "sum"), memory_mb=("memory_mb", "max"))
    write_tsv(Path(paths.COSTS), table.reset_index())
    return table.reset_index()


def with_own_cost(stage: str, earlier: pd.DataFrame | None = None) -> pd.DataFrame:
    """This process's, so far, as one more row."""
    own = pd.DataFrame([{"stage": stage, "jobs": 1, **cost_so_far()}])
    return own if earlier is None or earlier.empty else pd.concat([earlier, own])
