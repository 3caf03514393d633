"""Ranking meshes and structures by their likeness to a query."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from surfdom.api.inputs import Input, each_chain, list_inputs, mesh_file
from surfdom.api.superposing import write_superposed
from surfdom.config.layers import preparation_settings
from surfdom.errors import InputError
from surfdom.methods.fit import Fit, Match
from surfdom.methods.registry import method_info
from surfdom.methods.runner import Progress, Runner, no_progress
from surfdom.surface.accepting import read_surface

_MOTION = [*(f"r{row}{column}" for row in "123" for column in "123"), "tx", "ty", "tz"]


@dataclass(frozen=True, eq=False)
class Hits:
    table: pd.DataFrame  # best first
    skipped: list[str]  # what is wrong with each file that was found in a folder and could not be used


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
    progress: Progress = no_progress,
) -> Hits:
    """As `surfdom search`. With `superposed`, the query is written to that folder, laid on each `top` hit."""
    info, config = method_info(method), preparation_settings([], settings or {})
    if info.needs_torch and model is None:
        raise InputError(
            f"the method {method} needs a trained model, such as results/models/{track}/{method}"
        )
    if superposed is not None and method != "fit":
        raise InputError("only the method fit superposes surfaces")
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(cache or os.environ.get("SURFDOM_CACHE") or home / "surfdom").absolute()
    options = config["method_options"].get(method, {})
    runner = Runner.of(
        method,
        track,
        config["seed"],
        options,
        folder / "descriptions",
        threads=threads,
        progress=progress,
        read=read_surface,
    )
    asked, *others = list_inputs(str(query), track)
    if others:
        raise InputError(f"{query}: the query should be one surface, but this holds {1 + len(others)}")
    names = [targets] if isinstance(targets, str | Path) else targets
    listed = {item.name: item for name in names for item in list_inputs(str(name), track)}

    [(_, query_file)], _ = _usable([asked], runner, config, folder)
    items = [chain for item in listed.values() for chain in each_chain(item)]
    found, skipped = _usable(items, runner, config, folder)
    files = [file for _, file in found]
    table = pd.DataFrame({"target": [item.name for item, _ in found]})
    if isinstance(fit := runner.method, Fit):
        ours, theirs = fit.as_query(runner.describe([query_file])[0]), runner.describe(files)
        batches = runner.over(theirs, lambda batch: [fit.match(ours, target) for target in batch])
        matches = [match for batch in batches for match in batch]
        table = table.join(pd.DataFrame(map(_columns, matches)))
        table.insert(3, "e_value", table["p_value"] * len(table))
        for rank, at in enumerate(_best_first(table).index[: top if superposed else 0], 1):
            name = f"{rank}_{Path(found[at][0].name).name}"
            write_superposed(
                Path(superposed or ""), name, query_file, asked.is_structure, matches[at], theirs[at]
            )
    else:
        with tempfile.TemporaryDirectory(prefix="surfdom-") as scratch:
            if info.learns_from != "nothing" and model is None:
                runner.learn(files, model := Path(scratch))
            learned = Path(model) if model and info.learns_from != "nothing" else None
            table["dissimilarity"] = runner.matrix([query_file], files, learned)[0]
    if any(item.label for item, _ in found):
        table["label"] = [item.label for item, _ in found]
    return Hits(_best_first(table).reset_index(drop=True), skipped)


def _usable(
    items: list[Input], runner: Runner, config: Mapping[str, Any], cache: Path
) -> tuple[list[tuple[Input, Path]], list[str]]:
    """Prepare and describe. A bad file stops the search if it was named, and is skipped if it was found."""
    outcomes: dict[Input, Path | InputError] = {item: item.file for item in items}
    structures = [item for item in items if item.is_structure]
    jobs = (delayed(mesh_file)(item, runner.method.track, config, cache) for item in structures)
    results = Parallel(max(1, min(runner.threads, len(structures))), return_as="generator")(jobs)
    for done, (result, item) in enumerate(zip(results, structures, strict=True), 1):
        outcomes[item] = result
        runner.progress("Preparing", done, len(structures))
    _, problems = runner.describe_usable([file for file in outcomes.values() if isinstance(file, Path)])

    found, skipped = [], []
    for item, outcome in outcomes.items():
        problem = outcome if isinstance(outcome, InputError) else problems.get(outcome)
        if problem is None:
            found.append((item, Path(str(outcome))))
        elif item.is_optional:
            skipped.append(str(problem))
        else:
            raise problem
    if not found:
        raise InputError(skipped[0] if skipped else "there are no targets")
    return found, skipped


def _best_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("dissimilarity", kind="stable")


def _columns(match: Match) -> dict[str, float]:
    scores = {
        name: getattr(match, name) for name in ("dissimilarity", "p_value", "matched_share", "agreement")
    }
    return scores | dict(zip(_MOTION, [*match.rotation.ravel(), *match.translation], strict=True))
