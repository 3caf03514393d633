"""Print the README's graph, from Snakemake's `--rulegraph` of a small build whose structures are fetched."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from surfdom.system.install import RESOURCES

TARGETS = {"all", "everything"}


def rule_graph(folder: Path) -> str:
    """A dry run sees past the checkpoint only once that has run."""
    settings = {"methods": ["appfd", "tmalign"]}
    (folder / "few.yaml").write_text(json.dumps(settings))
    files = [RESOURCES / "demo/config.yaml", folder / "few.yaml"]
    build = [sys.executable, "-m", "surfdom", "build", "--directory", folder, "--configfile", *files]
    subprocess.run([*build, "fetch"], check=True, capture_output=True)
    return subprocess.run([*build, "all", "--rulegraph"], check=True, capture_output=True, text=True).stdout


def reaches(edges: set[tuple[str, str]], start: str, end: str) -> bool:
    return any(after == end or reaches(edges, after, end) for before, after in edges if before == start)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        dot = rule_graph(Path(folder))
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", dot) if names[b] not in TARGETS}
    print("flowchart TD")
    for edge in sorted(
        edges, key=lambda edge: (sum(reaches(edges, name, edge[1]) for name in names.values()), edge)
    ):
        if not reaches(edges - {edge}, *edge):  # a longer path says the same
            print(f"    {edge[0]} --> {edge[1]}")


if __name__ == "__main__":
    main()
