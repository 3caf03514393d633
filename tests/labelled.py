"""Datasets with made-up labels."""

import pandas as pd
from shapes import lumpy

from surfdom.dataset.layout import load_dataset
from surfdom.datatypes.mesh import Mesh
from surfdom.formats.meshes import write_mesh
from surfdom.formats.tables import write_tsv
from surfdom.system.files import write_json


def make_dataset(folder, queries, labels, composites=None, own=None, with_meshes=False):
    """`labels` are the items' classes joined by ";". `own` maps a query's row to an item of its protein."""

    def table(role, column, values, first):
        ids = range(first, first + len(values))
        names = [f"{role}{number}" for number in ids]
        return pd.DataFrame(
            {"id": ids, column: values, "pdb_id": names, "chain": "A", "uniprot": names, "volume": 1e4}
        )

    asked, items = table("q", "class", queries, 1), table("i", "classes", labels, 0)
    for row, item in (own or {}).items():
        asked.loc[row, "uniprot"] = items.loc[item, "uniprot"]
    write_tsv(folder / "queries.tsv", asked)
    write_tsv(folder / "collection.tsv", items)
    write_tsv(folder / "excluded.tsv", pd.DataFrame(columns=["pdb_id", "chain", "stage", "reason"]))
    classes = {name: [name] for name in [*queries, *(name for text in labels for name in text.split(";"))]}
    manifest = {
        "format_version": 1,
        "tracks": ["shape", "electro"],
        "classes": classes,
        "composites": composites or {},
    }
    write_json(
        folder / "manifest.json", manifest | {"selection": {}, "settings": {}, "tools": {}, "files": {}}
    )
    dataset = load_dataset(folder)
    for role in ("queries", "collection") if with_meshes else ():
        paths = zip(dataset.mesh_paths(role), dataset.mesh_paths(role, "electro"), strict=True)
        for seed, (shape, electro) in enumerate(paths):
            mesh = lumpy(seed, 12.0 + seed / 2, 1000)
            write_mesh(shape, mesh)
            write_mesh(electro, Mesh(mesh.vertices, mesh.faces, mesh.vertices[:, 0]))
    return dataset
