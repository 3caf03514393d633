"""The steps that write an index."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from surfdom.cli.steps.finishing import finish


def plan_index(
    *, target: list[str], track: str, setting: list[str], jobs: int, index: Path, out: Path
) -> None:
    """List the shards that the index lacks. A setting is SECTION.KEY=JSON."""
    from surfdom.index.building import plan_exact_index

    given: dict[str, dict[str, Any]] = {}
    for name, value in (text.split("=", 1) for text in setting):
        section, key = name.split(".")
        given.setdefault(section, {})[key] = json.loads(value)
    plan_exact_index(target, index, track, given, jobs).save(out)
    finish("index")


def index_shards(*, plan: Path, job: int, jobs: int, index: Path, out: Path) -> None:
    """Describe one job's share of the targets."""
    from surfdom.index.building import Work, make_shard
    from surfdom.index.store import has_block, read_table
    from surfdom.system.files import write_text

    work = Work.load(plan)
    names = list(work.shards)[job::jobs]
    for name in (name for name in names if not (has_block(index, name) and read_table(index, name))):
        make_shard(index, name, work.shards[name], work.config, Path.cwd())
    write_text(out, "".join(f"{name}\n" for name in names))
    finish("index")


def finish_index(*, index: Path, due: Path | None = None) -> None:
    """Open the index to searches, once all its shards are whole."""
    from surfdom.index import building, store

    shards = building.finish_index(index).record["shards"]
    tables = [store.shard_files(index, name)[1] for name in shards]
    finish("index", due, [index / store.RECORD, index / store.SKIPPED, *tables])


STEPS: list[Callable[..., None]] = [plan_index, index_shards, finish_index]
