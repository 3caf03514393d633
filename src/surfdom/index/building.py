"""Writing an index, a shard at a time."""

import fcntl
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from surfdom import __version__
from surfdom.config.layers import merged
from surfdom.dataset.guarding import check_outputs
from surfdom.errors import InputError, InTheWay
from surfdom.formats.tables import write_tsv
from surfdom.index import store
from surfdom.index.describing import describe
from surfdom.index.sources import Source, list_sources, on_disk
from surfdom.index.store import Described, Index
from surfdom.methods.runner import Progress, no_progress
from surfdom.preparation.stages import STAGES, require_programs, stage_settings
from surfdom.search.inputs import list_inputs
from surfdom.search.surfaces import settings_for
from surfdom.system.files import read_json, short_digest, write_json

SHARD_SIZE = 64  # a kill loses at most this many for each process


@dataclass(frozen=True)
class Work:
    """The shards that an index lacks, by name."""

    config: dict[str, Any]
    shards: dict[str, list[Source]]

    def save(self, path: Path) -> None:
        shards = {name: [source.as_row() for source in own] for name, own in self.shards.items()}
        write_json(path, {"config": self.config, "shards": shards})

    @classmethod
    def load(cls, path: Path) -> "Work":
        stored = read_json(path)
        shards = {name: list(map(Source.from_row, rows)) for name, rows in stored["shards"].items()}
        return cls(stored["config"], shards)


def build_index(
    targets: Sequence[str],
    folder: Path,
    track: str | None,
    given: Mapping[str, Any],
    assembly: str | None = None,
    level: float | None = None,
    threads: int = 1,
    progress: Progress = no_progress,
) -> Index:
    """Add what the index lacks, also of the targets of a run that was interrupted."""
    request = {"directory": str(Path.cwd()), "targets": list(targets), "assembly": assembly, "level": level}
    record = earlier_record(folder)
    if record and track not in (None, record["track"]):
        raise InputError(f"{folder} is an index of the {record['track']} track; make another for {track}")
    track = record["track"] if record else track or "shape"
    listing = list_inputs(targets, track, assembly, level)
    with _claimed(folder):
        record = earlier_record(folder)
        pending = [other for other in (record["pending"] if record else []) if other != request]
        for other in pending:
            names = [str(Path(other["directory"], name)) for name in other["targets"]]
            listing.extend(list_inputs(names, track, other["assembly"], other["level"], are_optional=True))
        config = settings_for(listing.inputs, track, merged([record["settings"] if record else {}, given]))
        if record and record["settings"] != index_settings(config):
            raise InputError(
                f"{folder} was made with other preparation settings; make another index for these"
            )
        sources = list_sources(listing)
        passed_over = list(dict.fromkeys([*(record["passed_over"] if record else []), *listing.skipped]))
        kept = _whole_shards(folder, record)
        work = _begin(folder, config, sources, kept, passed_over, [request, *pending], 4 * threads)

        jobs = (
            delayed(make_shard)(folder.absolute(), name, own, config, Path.cwd())
            for name, own in work.shards.items()
        )
        done, total = 0, sum(map(len, work.shards.values()))
        for count in Parallel(max(1, min(threads, len(work.shards))), return_as="generator")(jobs):
            progress("Indexing", done := done + count, total)
        return finish_index(folder)


def plan_exact_index(
    targets: Sequence[str], folder: Path, track: str, given: Mapping[str, Any], jobs: int
) -> Work:
    """For an index of these targets and no others. Shards that hold nothing else are kept."""
    listing, record = list_inputs(targets, track), earlier_record(folder)
    config, sources = settings_for(listing.inputs, track, given), list_sources(listing)
    wanted = {source.key for source in sources}
    is_alike = record and (record["track"], record["settings"]) == (track, index_settings(config))
    kept = {name: keys for name, keys in _whole_shards(folder, record).items() if is_alike and keys <= wanted}
    for name in (name for name in (record["shards"] if record else []) if name not in kept):
        for file in store.shard_files(folder, name):
            file.unlink(missing_ok=True)
    request = {"directory": str(Path.cwd()), "targets": list(targets), "assembly": None, "level": None}
    return _begin(folder, config, sources, kept, listing.skipped, [request], jobs)


def _begin(
    folder: Path,
    config: dict[str, Any],
    sources: Sequence[Source],
    kept: Mapping[str, set[str]],
    passed_over: list[str],
    pending: list[dict[str, Any]],
    jobs: int,
) -> Work:
    """The record names every shard from the start, and searches refuse it while anything is `pending`."""
    require_programs(config)
    known = set().union(*kept.values())
    new = [(key, source) for key, source in {s.key: s for s in sources}.items() if key not in known]
    size = max(1, min(SHARD_SIZE, -(-len(new) // jobs)))
    parts = (dict(new[at : at + size]) for at in range(0, len(new), size))
    shards = {short_digest([len(kept), list(part)]): list(part.values()) for part in parts}
    record = {
        "format_version": store.FORMAT_VERSION,
        "surfdom": __version__,
        "track": config["tracks"][-1],
        "settings": index_settings(config),
        "pending": pending,
        "passed_over": passed_over,
        "shards": [*kept, *shards],
    }
    write_json(folder / store.RECORD, record)
    return Work(config, shards)


def make_shard(
    folder: Path, name: str, sources: Sequence[Source], config: Mapping[str, Any], directory: Path
) -> int:
    os.chdir(directory)  # a worker keeps the directory in which it started
    targets, skipped, keys = [], [], [source.key for source in sources]
    with on_disk(sources) as items, threadpool_limits(1):
        for source, item in zip(sources, items, strict=True):
            for outcome in describe(item, source.origin, config):
                if isinstance(outcome, Described):
                    targets.append(outcome)
                else:
                    skipped.append((source.origin, str(outcome)))
    store.write_shard(folder, name, keys, targets, skipped)
    return len(sources)


def finish_index(folder: Path) -> Index:
    index = Index(folder, {**(store.read_record(folder) or {}), "pending": []})
    write_tsv(folder / store.SKIPPED, pd.DataFrame({"skipped": index.skipped}))
    write_json(folder / store.RECORD, index.record)
    if not index.targets:
        raise InputError(next(iter(index.skipped), "there is nothing to index"))
    return index


def index_settings(config: Mapping[str, Any]) -> dict[str, Any]:
    return {STAGES[stage].section: settings for stage, settings in stage_settings(config).items()}


def earlier_record(folder: Path) -> dict[str, Any] | None:
    check_outputs([folder / store.RECORD], [])
    record = store.read_record(folder)
    for path in (folder / store.RECORD, folder / store.SKIPPED):
        if record is None and path.exists():
            raise InTheWay(path)
    return record


def _whole_shards(folder: Path, record: Mapping[str, Any] | None) -> dict[str, set[str]]:
    """Those that were finished, with the keys of their sources."""
    for partial in folder.glob("shards/.partial-*"):
        partial.unlink()
    names = [name for name in (record["shards"] if record else []) if store.has_block(folder, name)]
    return {name: set(table["sources"]) for name in names if (table := store.read_table(folder, name))}


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"{folder}: another `surfdom index` is writing it") from None
    except OSError:
        pass  # some network file systems have no locks
    try:
        yield
    finally:
        os.close(descriptor)
