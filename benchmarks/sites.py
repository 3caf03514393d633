"""The two checks of the site search. Usage: sites.py STRUCTURES DECOYS CORPUS [TRACK]

STRUCTURES is a folder with resources/sites' pocket entries, and each inhibitor as ENTRY_inhibitor.pdb.
DECOYS is a folder of unrelated domains, and CORPUS a build of the corpus.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import structure_file
from sklearn.metrics import roc_auc_score

from surfdom import api
from surfdom.formats.tables import read_tsv
from surfdom.index.building import build_index
from surfdom.system.install import RESOURCES


def mimicry(structures: Path, decoys: Path, index: Path) -> None:
    """Each inhibitor's binding loop should find those of other folds. A loop on its far side should not."""
    rows = read_tsv(RESOURCES / "sites/inhibitors.tsv")
    rows["file"] = [str(structure_file(structures, f"{entry}_inhibitor")) for entry in rows["pdb_id"]]
    build_index([*rows["file"], str(decoys)], index, "shape", {})
    fold_of, results = dict(zip(rows["file"], rows["fold"], strict=True)), []
    for row in rows.itertuples():
        chain = api.prepare(row.file, shape_only=True).chain
        p1 = chain.residue_labels.index(row.p1)
        farthest = np.linalg.norm(chain.alpha_carbons - chain.alpha_carbons[p1], axis=1)[2:-2].argmax() + 2
        for middle in (p1, farthest):
            site = f"{chain.residue_labels[middle - 2]}-{chain.residue_labels[middle + 2]}"
            table = api.search(row.file, [index], site=site).table
            folds = table["target"].map(
                lambda name: fold_of.get(name) or fold_of.get(str(Path(name).absolute()))
            )
            table, folds = table[folds != row.fold], folds[folds != row.fold]
            results.append(roc_auc_score(folds.notna(), -table["dissimilarity"]))
    print("mimicry, ROC AUC of the site and the control:", np.reshape(results, (-1, 2)).mean(axis=0).round(3))


def families(structures: Path, corpus: Path, track: str) -> None:
    """The first tier of the query's class, without the query's own protein."""
    dataset = api.load_dataset(corpus)
    items = dataset.collection.set_axis(list(map(str, dataset.mesh_paths("collection", track))))
    for row in read_tsv(RESOURCES / "sites/pockets.tsv").to_dict("records"):
        query = f"{structure_file(structures, row['pdb_id'])}:{row['chain']}"
        for _ in range(2):  # the second time, everything is described
            start = time.process_time()
            table = api.search(
                query, [dataset.folder], track=track, near=row["near"], cache=corpus / "cache"
            ).table
        ranked: pd.DataFrame = items.loc[table["target"]].query("uniprot != @row['uniprot']")
        is_relevant = ranked["classes"].str.split(";").map(lambda names, row=row: row["class"] in names)
        milliseconds = 1000 * (time.process_time() - start) / len(table)
        print(f"{row['class']}: {is_relevant[: is_relevant.sum()].mean():.3f}, {milliseconds:.1f} ms a pair")


if __name__ == "__main__":
    structures, decoys, corpus = (Path(name).absolute() for name in sys.argv[1:4])
    with tempfile.TemporaryDirectory() as folder:
        mimicry(structures, decoys, Path(folder, "index"))
    families(structures, corpus, (sys.argv[4:] or ["shape"])[0])
