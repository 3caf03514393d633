"""What a build cost, from the last line of each job's log."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from surfdom.formats.tables import write_tsv
from surfdom.system.programs import last_line
from surfdom.workflow import paths
from surfdom.workflow.records import stored

LOGS = Path("logs")


def collect_costs(matrices: Sequence[Path]) -> pd.DataFrame:
    """Jobs, CPU seconds and peak memory by stage, for the latest run of each job. Also saved in the logs."""
    keys = [key for name in ("datasets", "training") for key in stored(paths.FETCHED.format(set=name))]
    logs = [
        *(log for step in ("download_catalog", "select", "fetch") for log in (LOGS / step).rglob("*.log")),
        *(LOGS / "prepare" / f"{key}.log" for key in keys),
        *(LOGS / "assemble").glob("*.log"),
        *(LOGS / step / m.parent.name / f"{m.stem}.log" for m in matrices for step in ("learn", "compare")),
        LOGS / "score.log",
    ]
    rows = []
    for log in filter(Path.exists, logs):
        line = last_line(log.read_text(errors="replace"))
        if line.startswith("cost: "):
            cost = json.loads(line.removeprefix("cost: "))
            rows += [(stage, seconds, cost["memory_mb"]) for stage, seconds in cost["cpu_s"].items()]
    jobs = pd.DataFrame(rows, columns=["stage", "cpu_s", "memory_mb"]).groupby("stage", sort=False)
    table = jobs.agg(jobs=("cpu_s", "size"), cpu_s=("cpu_s", "sum"), memory_mb=("memory_mb", "max"))
    write_tsv(LOGS / "costs.tsv", table.reset_index())
    return table.reset_index()
