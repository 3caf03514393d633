"""`fit` on more of the corpus than its 15 queries. Usage: fit_quality.py BUILD [CHECK...]

The checks are moved, placement, queries and families. Together they take about ten minutes.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from measuring import matrix_of, structure_file
from scipy.spatial.transform import Rotation

from surfdom import api
from surfdom.dataset.layout import Dataset
from surfdom.formats.meshes import read_mesh, write_mesh
from surfdom.formats.pqr import read_pqr
from surfdom.formats.tables import read_tsv
from surfdom.methods.runner import runner_for
from surfdom.references.alignment import Trace, tm_score
from surfdom.system.install import RESOURCES

BUILD = Path(sys.argv[1]).absolute()
CORPUS = api.load_dataset(BUILD)
RNG = np.random.default_rng(0)


def random_motion() -> tuple[np.ndarray, np.ndarray]:
    return Rotation.from_quat(RNG.normal(size=4)).as_matrix(), RNG.uniform(-100, 100, 3)


def report(title: str, matrix: np.ndarray, dataset: Dataset) -> None:
    summary = api.score(matrix, dataset).summary.query("protocol == 'strict'").set_index("method")
    figures = summary.loc["method", ["queries", "classes", "nn", "first_tier", "map", "embedded_recall"]]
    print(
        title,
        figures.astype(float).round(3).to_dict(),
        f"chance {summary.loc['chance', 'first_tier']:.3f}",
        flush=True,
    )


def compare_all(
    title: str, dataset: Dataset, queries: dict[str, list[Path]], atoms: list[Path], scratch: Path
) -> None:
    for method, track in (("fit", "shape"), ("fit", "electro"), ("3dzd", "shape")):
        runner = runner_for(method, track, 0, {}, scratch, threads=2)
        report(
            f"{title}, {method} {track}",
            matrix_of(runner, queries[track], dataset.mesh_paths("collection", track)),
            dataset,
        )
    asked, items = (
        [Trace.of(read_pqr(path)) for path in side] for side in (atoms, dataset.structure_paths("collection"))
    )
    scores = Parallel(2)(delayed(tm_score)(query, item) for query in asked for item in items)
    report(f"{title}, tmalign", -np.reshape(scores, (len(asked), -1)), dataset)


def domains() -> pd.DataFrame:
    """The catalog's domains on the collection's chains."""
    class_of = {
        accession: name for name, members in CORPUS.manifest["classes"].items() for accession in members
    }
    rows = read_tsv(RESOURCES / "corpus/chains.tsv").query("start != ''")[
        ["pfam", "pdb_id", "chain", "start", "end"]
    ]
    rows = rows.merge(CORPUS.collection.assign(mesh=CORPUS.mesh_paths("collection")), on=["pdb_id", "chain"])
    return rows.assign(**{"class": rows["pfam"].map(class_of)})


def cut_out(rows: pd.DataFrame, shape_only: bool) -> list:
    jobs = (
        (
            structure_file(BUILD / "cache/structures", row.pdb_id),
            row.chain,
            f"{row.start}-{row.end}",
            shape_only,
        )
        for row in rows.itertuples()
    )
    return Parallel(2)(delayed(api.prepare)(*job) for job in jobs)


def moved(scratch: Path) -> None:
    """Every mesh in a random pose, and the collection in a random order."""
    shuffled = replace(CORPUS, collection=CORPUS.collection.sample(frac=1, random_state=0, ignore_index=True))
    sides = [[], []]
    for side, role in zip(sides, ("queries", "collection"), strict=True):
        for number, path in enumerate(shuffled.mesh_paths(role)):
            side.append(scratch / f"{role}{number}.ply")
            write_mesh(side[-1], read_mesh(path).moved(*random_motion()))
    report(
        "moved and shuffled",
        matrix_of(runner_for("fit", "shape", 0, {}, scratch, threads=2), *sides),
        shuffled,
    )


def placement(scratch: Path) -> None:
    """Each domain that is at most two thirds of its chain."""
    rows = domains()
    rows = rows[(pd.to_numeric(rows["end"]) - pd.to_numeric(rows["start"]) + 1) * 1.5 <= rows["residues"]]
    errors = []
    for domain, target in zip(cut_out(rows, True), rows["mesh"], strict=True):
        motion = random_motion()
        found = api.match(domain.mesh.moved(*motion), target)
        back = domain.chain.moved(*motion).moved(found.rotation, found.translation)
        errors.append(np.sqrt(((back.alpha_carbons - domain.chain.alpha_carbons) ** 2).sum(axis=1).mean()))
    within = sum(error < 2 for error in errors)
    print(f"within 2 Å: {within} of {len(errors)}; median {np.median(errors):.2f}, worst {max(errors):.2f}")


def queries(scratch: Path) -> None:
    """Five more domains of each class, drawn at random from proteins that gave no query."""
    rows = domains().sample(frac=1, random_state=0).drop_duplicates("uniprot")
    rows = rows[
        rows["class"].isin(CORPUS.queries["class"]) & ~rows["uniprot"].isin(CORPUS.queries["uniprot"])
    ]
    rows = rows.groupby("class").head(5).reset_index(drop=True)
    prepared, folders = cut_out(rows, False), [scratch / str(number) for number in rows.index]
    for domain, folder in zip(prepared, folders, strict=True):
        domain.save(folder)
    dataset = replace(
        CORPUS, queries=rows.assign(id=rows.index + 1, volume=[d.mesh.volume for d in prepared])
    )
    meshes = {track: [folder / f"{track}.ply" for folder in folders] for track in CORPUS.tracks}
    compare_all("other queries", dataset, meshes, [folder / "protonated.pqr" for folder in folders], scratch)


def families(scratch: Path) -> None:
    """Each chain of the training families against all the others."""
    others = api.load_dataset(BUILD / "results/training")
    dataset = replace(
        others, queries=others.collection.assign(**{"class": [names[0] for names in others.labels]})
    )
    meshes = {track: others.mesh_paths("collection", track) for track in others.tracks}
    compare_all("other families", dataset, meshes, others.structure_paths("collection"), scratch)


if __name__ == "__main__":
    for check in (moved, placement, queries, families):
        if check.__name__ in sys.argv[2:] or not sys.argv[2:]:
            with tempfile.TemporaryDirectory() as folder:
                check(Path(folder))
