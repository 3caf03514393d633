"""Ranking meshes, maps and structures by their likeness to queries."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from surfdom.config.layers import cleaning_settings, merged
from surfdom.dataset.guarding import check_outputs
from surfdom.errors import InputError
from surfdom.index.store import Index
from surfdom.index.subjects import indexed_targets, packed_query
from surfdom.methods.descriptions import Stored
from surfdom.methods.registry import MAX_ITERATIONS, check_finds_poses, method_info
from surfdom.methods.runner import PoseRunner, Progress, Runner, no_progress, runner_for
from surfdom.search.inputs import Input, Listing, each_chain, list_inputs
from surfdom.search.matching import LOCATION, ROW, Matcher
from surfdom.search.sites import Site, Wanted, is_cut_out, site_of
from surfdom.search.subjects import Subject
from surfdom.search.superposing import write_superposed
from surfdom.search.surfaces import Surfaces, Usable, settings_for
from surfdom.system.files import scratch_folder

_POTENTIAL = "potential_similarity"


@dataclass(frozen=True, eq=False)
class Hits:
    table: pd.DataFrame  # by query, best first
    skipped: list[str]  # what is wrong with each file that was found in a folder and could not be used
    mended: list[str]  # what was done to each mesh or map that needed it
    targets: int  # how many were searched
    warnings: list[str]  # what a reader of the table should know


def search(
    query: str | Path,
    targets: Sequence[str | Path],
    method: str = "fit",
    track: str = "shape",
    *,
    model: str | Path | None = None,
    superposed: str | Path | None = None,
    top: int = 10,
    threads: int = 1,
    cache: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    assembly: str | int | None = None,
    min_plddt: float | None = None,
    keep_metals: bool | None = None,
    level: float | None = None,
    exhaustive: bool = False,
    html: str | Path | None = None,
    iterations: int | None = None,
    site: str | None = None,
    near: str | None = None,
    radius: float | None = None,
    progress: Progress = no_progress,
) -> Hits:
    """As `surfdom search`. `superposed` is a folder for each query, laid on each `top` hit."""
    info = method_info(method)
    if info.needs_torch and model is None:
        raise InputError(
            f"the method {method} needs a trained model, such as results/models/{track}/{method}"
        )
    asking = list_inputs([query], track, assembly, level, "queries")
    listing = list_inputs([targets] if isinstance(targets, str | Path) else targets, track, assembly, level)
    if asking.indexes:
        raise InputError(f"{query}: an index holds targets; give the queries as files, a folder or a dataset")
    wanted = Wanted(site, near, radius)
    wanted.check()
    if superposed or html or listing.indexes or wanted or iterations not in (None, 1):
        check_finds_poses(method)
    files = [item.file for item in (*asking.inputs, *listing.inputs)]
    check_outputs([Path(html)] if html else [], files)
    skipped = [*_passed_over(asking), *_passed_over(listing)]
    asked = [chain for item in asking.inputs for chain in (each_chain(item) if item.is_optional else [item])]
    sites = _sites(asked, wanted, skipped) if wanted else {}
    asked = list(sites) if wanted else asked

    indexes = [_index(folder, track) for folder in listing.indexes]
    given = merged(
        [
            *(index.record["settings"] for index in indexes[:1]),
            settings or {},
            cleaning_settings(min_plddt, keep_metals),
        ]
    )
    config = settings_for([*asked, *listing.inputs], track, given)
    surfaces, options = Surfaces(config, _cache_folder(cache)), config["method_options"].get(method, {})
    runner = runner_for(method, track, config["seed"], options, surfaces.cache, threads, progress)
    rounds = _rounds(runner.method.options.get("iterations", 1) if iterations is None else iterations, wanted)
    only_indexes = bool(indexes) and not listing.inputs
    ours = _quickly(asked, config, runner) if only_indexes else surfaces.usable(asked, runner)
    ours.check("queries", skipped)
    by_name = {item.name: found for item, found in sites.items()}
    ours.subjects = [replace(subject, site=by_name.get(subject.name)) for subject in ours.subjects]
    warnings = [f"{name}: {found.note}" for name, found in by_name.items() if found.note]
    theirs = surfaces.usable([chain for item in listing.inputs for chain in each_chain(item)], runner)
    theirs.subjects += [target for index in indexes for target in indexed_targets(index)]
    theirs.check("targets", skipped)

    if isinstance(runner, PoseRunner):
        table = _pose_table(
            Matcher(runner.method, theirs.subjects, threads, progress, exhaustive), ours.subjects, rounds
        )
        warnings += _without_p_values(table, ours.subjects)
        if superposed:
            write_superposed(
                Path(superposed),
                table.groupby("query").head(top),
                ours.subjects,
                theirs.subjects,
                runner.method,
                files,
            )
        if html:
            from surfdom.search.page import write_page

            write_page(Path(html), table, ours.subjects, theirs.subjects, runner.method, top, rounds)
        table = table.drop(columns=[_POTENTIAL] * (track == "shape"))
    else:
        rows, columns = runner.stored(ours.sources), runner.stored(theirs.sources)
        if info.learns_from == "nothing":
            table = _plain_table(runner.matrix(rows, columns))
        else:
            table = _plain_table(_matrix(runner, rows, columns, Path(model) if model else None))
    mended = list(dict.fromkeys([*ours.mended, *theirs.mended]))
    named = _named(table, ours.subjects, theirs.subjects)
    return Hits(named, [*skipped, *ours.skipped, *theirs.skipped], mended, len(theirs.subjects), warnings)


def _cache_folder(given: str | Path | None) -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(given or os.environ.get("SURFDOM_CACHE") or home / "surfdom").absolute()


def _passed_over(listing: Listing) -> list[str]:
    lines = list(listing.skipped)
    for item in listing.archives:
        lines.append(f"{item.name}: a tar archive; unpack it, or search what `surfdom index` makes of it")
        if not item.is_optional:
            raise InputError(lines[-1])
    return lines


def _sites(items: list[Input], wanted: Wanted, skipped: list[str]) -> dict[Input, Site]:
    sites, problems = dict[Input, Site](), []
    for item in items:
        try:
            sites.update([site_of(item, wanted)])
        except InputError as error:
            if not item.is_optional:
                raise
            problems.append(str(error))
    if problems and not sites:
        raise InputError(problems[0])
    skipped += problems
    return sites


def _rounds(iterations: int, site: Wanted) -> int:
    if type(iterations) is not int or not 1 <= iterations <= MAX_ITERATIONS:
        raise InputError(f"--iterations should be a whole number from 1 to {MAX_ITERATIONS}")
    if site and iterations > 1:
        raise InputError(
            "a profile is made of whole surfaces; leave out --iterations and fit-profile to search for a site"
        )
    return iterations


def _without_p_values(table: pd.DataFrame, queries: list[Subject]) -> list[str]:
    """Why a query has none. The surface of a pocket that was cut out is mostly the cut."""
    lines = []
    for at, is_known in table["p_value"].notna().groupby(table["query"]).any().items():
        query, residues = queries[int(str(at))], queries[int(str(at))].residues()
        advice = "To search for a site, give the whole protein with --site RANGES or --near LIGAND."
        if query.site is None and residues is not None and is_cut_out(residues):
            table.loc[table["query"] == at, ["p_value", "e_value"]] = np.nan
            lines.append(
                f"{query.name} is in short pieces, so its hits mean little and get no p-values. {advice}"
            )
        elif not is_known:
            hint = "Try another --radius." if query.site else advice
            lines.append(
                f"{query.name} gets no p-values: it or the targets are too small or too large. {hint}"
            )
    return lines


def _index(folder: Path, track: str) -> Index:
    index = Index.open(folder)
    if track == "electro" and index.record["track"] != track:
        raise InputError(
            f"{folder}: the index has no potentials; make one with `surfdom index --track electro`"
        )
    return index


def _quickly(items: list[Input], config: Mapping[str, Any], runner: Runner) -> Usable:
    """As an index prepares its targets."""
    workers, usable = max(1, min(runner.threads, len(items) // 8)), Usable()
    jobs = (
        delayed(packed_query)(replace(item, file=item.file.absolute()) if workers > 1 else item, config)
        for item in items
    )
    for done, (item, outcome) in enumerate(
        zip(items, Parallel(workers, return_as="generator")(jobs), strict=True), 1
    ):
        runner.progress("Describing", done, len(items))
        if isinstance(outcome, InputError):
            usable.skip(item, outcome)
        else:
            usable.subjects.append(outcome[0])
            usable.notes[item.name] = outcome[1]
    return usable


def _pose_table(matcher: Matcher, queries: list[Subject], rounds: int) -> pd.DataFrame:
    table = pd.DataFrame(matcher.rows(queries, rounds), columns=ROW).astype({"aligned": "Int64"})
    table.insert(ROW.index("p_value") + 1, "e_value", table["p_value"] * len(matcher.targets))
    return table.sort_values(["query", "dissimilarity", "target"], ignore_index=True)


def _plain_table(matrix: np.ndarray) -> pd.DataFrame:
    queries, targets = np.indices(matrix.shape).reshape(2, -1)
    table = pd.DataFrame({"query": queries, "target": targets, "dissimilarity": matrix.ravel()})
    return table.sort_values(["query", "dissimilarity", "target"], ignore_index=True)


def _matrix(runner: Runner, queries: Stored, targets: Stored, model: Path | None) -> np.ndarray:
    """Without a model, one is learned from the targets, in an order that their content decides."""
    with scratch_folder() as scratch:
        if model is None:
            runner.learn(runner.stored(sorted(targets.meshes, key=lambda mesh: mesh.digest)), scratch)
        return runner.matrix(queries, targets, model or scratch)


def _named(table: pd.DataFrame, queries: list[Subject], targets: list[Subject]) -> pd.DataFrame:
    """The first release's columns keep their places."""
    if any(target.label for target in targets):
        table["label"] = [targets[at].label for at in table["target"]]
    for column, subjects in (("query", queries), ("target", targets)):
        table[column] = [subjects[at].name for at in table[column]]
    later = [name for name in ("query", *LOCATION, _POTENTIAL) if name in table]
    return table[[*table.columns.drop(later), *later]]
