"""Check `fit`'s null model on unrelated pairs, or with --refit fit it first. Usage: fit_null.py BUILD [--refit]

The proteins of a corpus build are split in two by a hash. One half is fitted on and the other checked.
"""

import json
import sys
import zlib
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from surfdom.api import load_dataset
from surfdom.methods.fit import matching, null_model
from surfdom.methods.runner import Runner

QUERIES = 45


def surfaces(build: Path) -> pd.DataFrame:
    parts = []
    for name, role in (("datasets", "queries"), ("datasets", "collection"), ("training", "collection")):
        dataset = load_dataset(build / "results" / name)
        table = dataset.table(role).rename(columns={"class": "classes"})
        parts.append(table.assign(mesh=dataset.mesh_paths(role, "electro")))
    table = pd.concat(parts).sort_values("volume", ignore_index=True)
    return table.assign(half=[zlib.crc32(protein.encode()) % 2 for protein in table["uniprot"]])


def unrelated_pairs(table: pd.DataFrame, runner: Runner) -> pd.DataFrame:
    """Queries are spread over all sizes, half of them by rank and half by volume."""
    sizes = np.log(table["volume"].to_numpy())
    by_volume = np.searchsorted(sizes, np.linspace(sizes[0], sizes[-1], QUERIES // 2)).clip(0, len(sizes) - 1)
    queries = table.iloc[np.union1d(by_volume, np.linspace(0, len(sizes) - 1, QUERIES // 2).astype(int))]
    fit = runner.method
    asked = [fit.as_query(description) for description in runner.describe(list(queries["mesh"]))]

    def agreements(batch: list) -> list:
        return [
            [fit.best(query, target)[1] for query in asked] for target in map(matching.with_rewards, batch)
        ]

    values = np.vstack(list(runner.over(runner.describe(list(table["mesh"])), agreements)))
    rows = [
        (value, query.volume, target.volume)
        for target, row in zip(table.itertuples(), values, strict=True)
        for query, value in zip(queries.itertuples(), row, strict=True)
        if query.uniprot != target.uniprot
        and set(query.classes.split(";")).isdisjoint(target.classes.split(";"))
    ]
    return pd.DataFrame(rows, columns=["agreement", "query", "target"])


def main() -> None:
    build = Path(sys.argv[1])
    table, models = surfaces(build), {}
    for track in ("shape", "electro"):
        runner = Runner.of("fit", track, 0, {}, build / "cache/descriptions", threads=2)
        if "--refit" in sys.argv:
            fitted_on = unrelated_pairs(table[table["half"] == 0], runner)
            models[track] = null_model.NullModel.fitted(*fitted_on.to_numpy().T)
            print(f"{track}: fitted on {len(fitted_on)} pairs")
        model = models.get(track) or null_model.shipped(track)
        pairs = unrelated_pairs(table[table["half"] == 1], runner)
        p = pd.Series([model.p_value(*pair) for pair in pairs.to_numpy()])
        shares = ", ".join(f"p < {level}: {(p < level).mean():.2%}" for level in (0.1, 0.01, 0.001))
        print(f"{track}, {len(p)} other pairs: {shares}")
        for side in ("query", "target"):
            groups = pd.cut(pairs[side], [0, 6000, 12_000, 24_000, np.inf])
            print((p < 0.01).groupby(groups).agg(["size", "mean"]).round(4).to_string())
    if models:
        null_model.FILE.write_text(
            json.dumps({track: asdict(model) for track, model in models.items()}) + "\n"
        )


if __name__ == "__main__":
    main()
