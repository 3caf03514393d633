"""The prefilter against the exhaustive search, and two threads against one. Usage: index.py QUERIES INDEX"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from measuring import SURFDOM, cost_of

RUNS = {"one": ["--threads", 1], "two": ["--threads", 2], "exhaustive": ["--threads", 2, "--exhaustive"]}


def main() -> None:
    costs, hits = {}, {}
    with tempfile.TemporaryDirectory() as folder:
        for name, options in RUNS.items():
            out = Path(folder, f"{name}.tsv")
            costs[name] = cost_of([*SURFDOM, "search", *sys.argv[1:], "--out", out, *options])
            table = pd.read_csv(out, sep="\t")
            pairs = table.loc[table["e_value"] < 0.01, ["query", "target"]].map(lambda name: Path(name).name)
            hits[name] = {(query, target) for query, target in pairs.to_numpy() if query != target}
            print(name, costs[name])
    print(f"a pair: {1000 * costs['one'].cpu_s / len(table):.2f} ms")
    print(f"exhaustive / prefiltered: {costs['exhaustive'].cpu_s / costs['one'].cpu_s:.1f}")
    print(f"two threads: {costs['one'].wall_s / costs['two'].wall_s:.2f} times one")
    print(f"kept, of e < 0.01: {len(hits['one'] & hits['exhaustive'])} of {len(hits['exhaustive'])}")


if __name__ == "__main__":
    main()
