"""Check `fit`'s null model on unrelated pairs. Usage: fit_null.py BUILD [--refit]

The proteins of a corpus build are split in two by a hash. One half is fitted on and the other checked.
"""

import json
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import describe_all

from surfdom.api import load_dataset
from surfdom.methods.fit import matching, null_model
from surfdom.methods.fit.null_model import size_of
from surfdom.methods.runner import Runner, runner_for

QUERIES = 40
PAIR = ["agreement", "query", "target"]


def surfaces(build: Path) -> pd.DataFrame:
    parts = []
    for name, role in (("datasets", "queries"), ("datasets", "collection"), ("training", "collection")):
        dataset = load_dataset(build / "results" / name)
        table = dataset.table(role).rename(columns={"class": "classes"})
        parts.append(table.assign(mesh=dataset.mesh_paths(role, "electro")))
    table = pd.concat(parts).sort_values("volume", ignore_index=True)
    return table.assign(half=[zlib.crc32(protein.encode()) % 2 for protein in table["uniprot"]])


def unrelated_pairs(table: pd.DataFrame, runner: Runner) -> pd.DataFrame:
    """Each surface as the target of random queries that share neither its protein nor a family."""
    fit, described = runner.method, describe_all(runner, list(table["mesh"]))
    asked, rows = [fit.as_query(description) for description in described], list(table.itertuples())

    def against(at: int) -> list[tuple]:
        target, theirs = rows[at], matching.with_rewards(described[at])
        return [
            (fit.best(asked[n], theirs)[1], size_of(asked[n]), size_of(theirs), rows[n].volume, target.volume)
            for n in np.random.default_rng(at).choice(len(rows), QUERIES, replace=False)
            if rows[n].uniprot != target.uniprot
            and set(rows[n].classes.split(";")).isdisjoint(target.classes.split(";"))
        ]

    with ThreadPoolExecutor(2) as pool:
        pairs = [pair for found in pool.map(against, range(len(rows))) for pair in found]
    return pd.DataFrame(pairs, columns=[*PAIR, "query_volume", "target_volume"])


def main() -> None:
    build = Path(sys.argv[1])
    table, models = surfaces(build), {}
    for track in ("shape", "electro"):
        runner = runner_for("fit", track, 0, {}, build / "cache", threads=2)
        if "--refit" in sys.argv:
            fitted_on = unrelated_pairs(table[table["half"] == 0], runner)
            models[track] = null_model.NullModel.fitted(*(np.stack(fitted_on[name]) for name in PAIR))
            print(f"{track}: fitted on {len(fitted_on)} pairs")
        model = models.get(track) or null_model.shipped(track)
        pairs = unrelated_pairs(table[table["half"] == 1], runner)
        p = pd.Series([model.p_value(*pair) for pair in pairs[PAIR].to_numpy()])
        shares = ", ".join(f"p < {level}: {(p < level).mean():.2%}" for level in (0.1, 0.01, 0.001))
        print(f"{track}, {len(p)} other pairs: {shares}")
        for side in ("query_volume", "target_volume"):
            groups = pd.cut(pairs[side], [0, 6000, 12_000, 24_000, np.inf])
            print((p < 0.01).groupby(groups).agg(["size", "mean"]).round(4).to_string())
    if models:
        null_model.FILE.write_text(
            json.dumps({track: asdict(model) for track, model in models.items()}) + "\n"
        )


if __name__ == "__main__":
    main()
