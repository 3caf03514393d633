"""Scoring, selection and planning on large synthetic input. Usage: scale.py [PART...]"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import SURFDOM, cost_of

from surfdom.evaluation.matrices import write_matrix
from surfdom.system.install import BUNDLE, RESOURCES

sys.path.append(str(BUNDLE / "tests"))
RNG = np.random.default_rng(0)
FAMILIES = [f"PF{number:05}" for number in range(10)]


def scoring(folder: Path) -> None:
    from labelled import make_dataset

    dataset = make_dataset(folder, FAMILIES * 10, FAMILIES * 5000, own={row: row for row in range(100)})
    write_matrix(folder / "matrix.tsv", RNG.random((100, 50_000), np.float32), *dataset.ids)
    cost = cost_of(
        [*SURFDOM, "score", folder / "matrix.tsv", "--dataset", folder, "--out", folder / "scores"]
    )
    print(f"surfdom score, 100 by 50,000 as text, with its report: {cost}")


def synthetic_build(folder: Path, rows: int, proteins: int) -> list[object]:
    """Every row is of a configured family, and every entry a distinct copy of one small structure."""
    entries = [f"{1 + n % 9}{np.base_repr(n // 9, 36):>03}" for n in range(min(rows, 200_000))]
    regions = "".join(
        f"0\t0\t{entries[n % len(entries)]}\t{FAMILIES[n % 10]}\tP{n % proteins}\t"
        f"{'BCDEF'[n // len(entries)]}\t34\tNULL\t61\tNULL\t1\t2\tNULL\n"
        for n in range(rows)
    )
    details = "".join(f"{entry}\tk\tt\td\t{RNG.uniform(1, 3):.2f}\tX-ray\ta\n" for entry in entries)
    for name, text in (("pdb_pfamA_reg", regions), ("pdb", details)):
        (folder / f"{name}.txt.gz").write_bytes(gzip.compress(text.encode(), 1))
    atoms = gzip.decompress((RESOURCES / "demo/structures/1zaa_extract.pdb.gz").read_bytes())
    for entry in entries if rows == proteins else ():
        (folder / f"{entry.lower()}.pdb.gz").write_bytes(
            gzip.compress(f"REMARK {entry}\n".encode() + atoms, 1)
        )
    settings = {
        "catalog": {"pfam_url": "."},
        "structures": {"sources": ["./{id}.pdb.gz"]},
        "families": [{"name": name, "pfam": [name]} for name in FAMILIES],
        "queries": {"source": "best"},
        "training": {"families": []},
    }
    (folder / "config.yaml").write_text(json.dumps(settings))
    return [*SURFDOM, "build", "--directory", folder]


def selection(folder: Path) -> None:
    print(f"selection among a million rows: {cost_of([*synthetic_build(folder, 10**6, 50_000), 'catalog'])}")


def planning(folder: Path) -> None:
    build = synthetic_build(folder, 5540, 5540)
    print(f"selecting and reading 5,540 structures: {cost_of([*build, 'fetch'])}")
    print(f"planning all their jobs, as a dry run: {cost_of([*build, '--dry-run'])}")


if __name__ == "__main__":
    for benchmark in (scoring, selection, planning):
        if sys.argv[1:] and benchmark.__name__ not in sys.argv:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            benchmark(Path(scratch))
