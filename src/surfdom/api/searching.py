"""Ranking meshes and structures by their likeness to a query."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from surfdom.api.inputs import Input, each_chain, list_inputs
from surfdom.api.superposing import superposed_files
from surfdom.api.surfaces import Surfaces, settings_for
from surfdom.config.layers import cleaning_settings, merged
from surfdom.dataset.guarding import check_outputs
from surfdom.errors import InputError
from surfdom.methods import poses
from surfdom.methods.descriptions import MeshSource, Stored
from surfdom.methods.registry import check_finds_poses, method_info
from surfdom.methods.runner import PoseRunner, Progress, Runner, no_progress, runner_for
from surfdom.system.files import scratch_folder, write_bytes


@dataclass(frozen=True, eq=False)
class Hits:
    table: pd.DataFrame  # best first
    skipped: list[str]  # what is wrong with each file that was found in a folder and could not be used
    mended: list[str]  # what was done to each mesh that needed it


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
    progress: Progress = no_progress,
) -> Hits:
    """As `surfdom search`. With `superposed`, the query is written to that folder, laid on each `top` hit."""
    info = method_info(method)
    if info.needs_torch and model is None:
        raise InputError(
            f"the method {method} needs a trained model, such as results/models/{track}/{method}"
        )
    if superposed is not None:
        check_finds_poses(method)
    asked, *others = list_inputs(str(query), track, assembly)
    if others:
        raise InputError(f"{query}: the query should be one surface, but this holds {1 + len(others)}")
    names = [targets] if isinstance(targets, str | Path) else targets
    listed = {item.name: item for name in names for item in list_inputs(str(name), track, assembly)}

    given = merged([settings or {}, cleaning_settings(min_plddt, keep_metals)])
    config = settings_for([asked, *listed.values()], track, given)
    surfaces, options = Surfaces(config, _cache_folder(cache)), config["method_options"].get(method, {})
    runner = runner_for(method, track, config["seed"], options, surfaces.cache, threads, progress)
    _, ours, _ = _usable([asked], surfaces, runner)
    items = [chain for item in listed.values() for chain in each_chain(item)]
    found, theirs, skipped = _usable(items, surfaces, runner)

    table = pd.DataFrame({"target": [item.name for item in found]})
    if isinstance(runner, PoseRunner):
        table[poses.COLUMNS] = runner.matches(ours, theirs)[0]
        table.insert(3, "e_value", table["p_value"] * len(table))
    elif info.learns_from == "nothing":
        table["dissimilarity"] = runner.matrix(ours, theirs)[0]
    else:
        table["dissimilarity"] = _with_model(runner, ours, theirs, Path(model) if model else None)
    if any(item.label for item in found):
        table["label"] = [item.label for item in found]
    table = table.sort_values("dissimilarity", kind="stable")

    if superposed is not None and isinstance(runner, PoseRunner):
        mesh, atoms = ours.meshes[0].load(), surfaces.atoms(asked)
        for rank, at in enumerate(table.index[:top], 1):
            match = poses.Match.from_row(table.loc[at, poses.COLUMNS].to_numpy(float))
            name = f"{rank}_{Path(found[at].name).name}"
            for file, content in superposed_files(
                name, mesh, atoms, runner.method, match, theirs[at]
            ).items():
                check_outputs([Path(superposed, file)], [item.file for item in (asked, *found)])
                write_bytes(Path(superposed, file), content)
    mended = [
        f"{mesh.name}: {', '.join(mesh.repairs)}" for mesh in (*ours.meshes, *theirs.meshes) if mesh.repairs
    ]
    return Hits(table.reset_index(drop=True), skipped, list(dict.fromkeys(mended)))


def _cache_folder(given: str | Path | None) -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(given or os.environ.get("SURFDOM_CACHE") or home / "surfdom").absolute()


def _usable(items: list[Input], surfaces: Surfaces, runner: Runner) -> tuple[list[Input], Stored, list[str]]:
    """Prepare and describe. A bad file stops the search if it was named, and is skipped if it was found."""
    sources: dict[Input, MeshSource] = {}
    problems: dict[Input, InputError] = {}
    for item in items:
        try:
            sources[item] = surfaces.source(item)
        except InputError as error:
            problems[item] = error
        except OSError as error:
            problems[item] = InputError(f"{item.name}: {error.strerror}")
    readable = list(sources)
    problems |= {readable[at]: problem for at, problem in runner.problems(list(sources.values())).items()}
    for item in (item for item in items if item in problems and not item.is_optional):
        raise problems[item]
    found = [item for item in readable if item not in problems]
    skipped = [str(problems[item]) for item in items if item in problems]
    if not found:
        raise InputError(skipped[0] if skipped else "there are no targets")
    return found, runner.stored([sources[item] for item in found]), skipped


def _with_model(runner: Runner, query: Stored, targets: Stored, model: Path | None) -> np.ndarray:
    """Without a model, one is learned from the targets, in an order that their content decides."""
    with scratch_folder() as scratch:
        if model is None:
            runner.learn(runner.stored(sorted(targets.meshes, key=lambda mesh: mesh.digest)), scratch)
        return runner.matrix(query, targets, model or scratch)[0]
