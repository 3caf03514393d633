import gzip
import json
import os
import shutil

import numpy as np
import pytest
from running import LABELS, checksums, configure, documented, failure, project, steps, surfdom
from server import serving
from structures import atom_lines, demo_file, number, shifted, text_of

from surfdom.api import load_dataset
from surfdom.electrostatics.multivalue import MULTIVALUE
from surfdom.formats.tables import read_tsv
from surfdom.index.store import Index
from surfdom.methods.registry import METHODS
from surfdom.surface.edtsurf import EDTSURF
from surfdom.system.install import RESOURCES

pytestmark = pytest.mark.slow
FAMILIES = [{"name": "<script>", "pfam": ["PF00096"]}, {"name": "=1+1", "pfam": ["PF00020"]}]


@pytest.fixture
def site(tmp_path):
    """Four entries and a corrupt one, laid out as at Pfam and the PDB."""
    (tmp_path / "site/database_files").mkdir(parents=True)
    regions = entries = ""
    for at, (entry, chain, label) in enumerate([*LABELS, ("9bad", "A", "finger")]):
        lines = atom_lines(entry if at < 4 else "1zaa")
        (tmp_path / f"site/{entry}.pdb.gz").write_bytes(
            gzip.compress(text_of(lines).encode()[: None if at < 4 else 5000])
        )
        family = FAMILIES[label != "finger"]["pfam"][0]
        ends = f"{number(lines[0])} NULL {number(lines[-1])} NULL"
        regions += f"0 0 {entry.upper()} {family} P{at} {chain} {ends} 0 0 NULL\n"
        entries += f"{entry.upper()} key title date {at + 1}.00 X-ray author\n"
    for name, text in (("pdb_pfamA_reg", regions), ("pdb", entries)):
        (tmp_path / f"site/database_files/{name}.txt.gz").write_bytes(
            gzip.compress(text.replace(" ", "\t").encode())
        )
    return tmp_path / "site"


def downloading(folder, url, **settings):
    places = {"catalog": {"pfam_url": url}, "structures": {"sources": [url + "/{id}.pdb.gz"]}}
    quick = {
        "download": {"attempts": 3, "backoff_s": 0.01},
        "families": FAMILIES,
        "queries": {"source": "best"},
    }
    return configure(folder, **places | quick | settings)


def test_from_downloads_to_scores_and_again_from_the_lock_table(site, tmp_path):
    with serving(site, [500, "page"]) as server:
        first = downloading(tmp_path / "first build", server.url)
        surfdom("build", "fetch", cwd=first)
        for download in [
            *first.glob("cache/structures/*/1ext.pdb.gz"),
            *first.glob("cache/catalog/*/pdb.txt.gz"),
        ]:
            download.write_bytes(gzip.compress(b"damaged"))
        del server.requests[:]
        surfdom("build", "fetch", cwd=first)
        assert sorted(path for path, _ in server.requests) == ["/1ext.pdb.gz", "/database_files/pdb.txt.gz"]
    assert "excluded 9bad A: cut short" in surfdom("build", "scores", cwd=first).stdout
    dataset = load_dataset(first)
    assert dataset.excluded[["pdb_id", "stage"]].to_numpy().tolist() == [["9bad", "read"]]
    assert dataset.ids == ([1, 2], [0, 1, 2, 3])
    summary = read_tsv(first / "results/scores/summary.tsv", ["first_tier"])
    assert summary["first_tier"].tolist() == pytest.approx([1, 1, 1 / 2, 1 / 3])

    shutil.copy(dataset.folder / "lock.tsv", tmp_path)
    (site / "1sp1.pdb.gz").write_bytes(gzip.compress(text_of(atom_lines("1sp1")[30:]).encode()))
    settings = {"catalog": {"source": "lock", "table": "lock.tsv"}, "structures": {"sources": ["site"]}}
    (tmp_path / "again.yaml").write_text(json.dumps(settings))
    printed = surfdom(
        "build", "--configfile", "again.yaml", "datasets", "--directory", "second", cwd=tmp_path
    ).stdout
    assert "changed since the lock table, 1sp1 L: its atoms have changed" in printed
    before, after = (checksums(folder / "results/datasets/shape") for folder in (first, tmp_path / "second"))
    [altered] = dataset.collection.query("pdb_id == '1sp1'")["id"]
    assert {name for name in before if before[name] != after[name]} == {f"collection/{altered}_shape.ply"}

    assert "match the manifest" in surfdom("verify", dataset.folder).stdout
    content = bytearray((mesh := dataset.mesh_paths("queries")[0]).read_bytes())
    content[999] ^= 1
    mesh.write_bytes(content)
    assert surfdom("verify", dataset.folder, status=1).stderr == f"{mesh}: altered\n"


def test_what_stops_a_build(site, tmp_path):
    with serving(site) as server:
        unknown = [{"name": "rare", "pfam": ["PF99999"]}]
        assert "no usable row for the family rare" in failure(
            "build", cwd=downloading(tmp_path / "a", server.url, families=unknown)
        )
        folder = downloading(tmp_path / "b", server.url, tracks=["shape", "electro"])
        assert failure("build", cwd=folder, env={"SURFDOM_APBS": "absent"}).startswith(
            "apbs was not found: install"
        )
        (site / "1zaa.pdb.gz").unlink()
        assert failure("build", cwd=folder).startswith("the query 1zaa B 34-61 cannot be built")
    message = failure("build", cwd=downloading(tmp_path / "c", server.url))
    assert "cannot reach the server" in message
    assert message.endswith(f"--configfile {RESOURCES}/shrec2021/frozen.yaml")
    assert "config.yaml: unknown key 'sede'" in failure(
        "build", cwd=downloading(tmp_path / "d", server.url, sede=1)
    )


def test_the_corpus_selection_through_a_real_download(shared, tmp_path):
    with serving(shared / "corpus") as server:
        configure(tmp_path, catalog={"pfam_url": server.url})
        files = ("--configfile", shared / "corpus/config.yaml", tmp_path / "config.yaml")
        surfdom("build", "catalog", "--directory", tmp_path, *files, cwd=shared)
    expected = read_tsv(shared / "corpus/expected_selection.tsv")
    assert read_tsv(tmp_path / "results/catalog/selection.tsv")[expected.columns].equals(expected)


def test_the_papers_two_programs(tmp_path, require):
    require(EDTSURF.find() and MULTIVALUE.find(), "EDTSurf and multivalue")
    project(tmp_path, tracks=["shape", "electro"])
    surfdom(
        "build",
        "datasets",
        "--configfile",
        "config.yaml",
        RESOURCES / "shrec2021/external-tools.yaml",
        cwd=tmp_path,
    )
    dataset = load_dataset(tmp_path)
    assert {"EDTSurf", "multivalue", "apbs"} <= set(dataset.manifest["tools"])
    assert [path.exists() for path in dataset.mesh_paths("collection", "electro")] == [True] * 4


def test_a_users_own_methods_as_the_manual_shows_them(tmp_path):
    project(tmp_path)
    (tmp_path / "area.py").write_text(documented("scoring.md", "python\n# area.py"))
    (tmp_path / "mine.yaml").write_text(documented("scoring.md", "yaml\ncustom_methods"))
    build = ("build", "scores", "--configfile", "config.yaml", "mine.yaml")
    surfdom(*build, cwd=tmp_path)
    matrices = tmp_path / "results/matrices/shape"
    assert (matrices / "area.tsv").read_text() == (matrices / "area-by-command.tsv").read_text()

    shutil.copy(matrices / "area.tsv", tmp_path / "my matrix.tsv")
    names = ["<script>", "=1+1", "a b/c", "{x} $(y) 'z'"]
    project(
        tmp_path,
        matrices=[{"name": name, "file": "my matrix.tsv", "similarity": name == "=1+1"} for name in names],
    )
    result = surfdom(*build, cwd=tmp_path)
    assert len(steps(result)) == len(names) + 1
    assert "=1+1 scores far below chance" in result.stdout
    scores = read_tsv(tmp_path / "results/scores/summary.tsv", ["nn"]).groupby("method")["nn"].first()
    assert scores[["area", *names]].tolist() == [1, 1, 0, 1, 1]

    (tmp_path / "my matrix.tsv").write_text("0 0 0 0\n0 0 0 0\n")
    os.utime(tmp_path / "my matrix.tsv", (0, 0))  # as when an older file is moved into its place
    assert len(steps(surfdom(*build, cwd=tmp_path))) == len(names) + 1


def test_a_supplied_model_stands_in_for_training(tmp_path):
    surfdom("build", "scores", cwd=project(tmp_path, methods=["appfd"]))
    matrix = (tmp_path / "results/matrices/shape/appfd.tsv").read_text()
    shutil.move(tmp_path / "results/models/shape/appfd", tmp_path / "my model")
    project(tmp_path, methods=["appfd"], models=[{"method": "appfd", "folder": "my model"}])
    assert steps(surfdom("build", "scores", cwd=tmp_path)) == {"Ranking with appfd (shape)", "Scoring"}
    assert (tmp_path / "results/matrices/shape/appfd.tsv").read_text() == matrix


def test_complexes_assemblies_and_ranges_in_a_table_and_its_lock(tmp_path):
    operators = [
        f"REMARK 350   BIOMT{row + 1}{at + 1:4}"
        + "".join(f"{value:11.5f}" for value in [*np.eye(3)[row], 25 * at])
        for at in range(2)
        for row in range(3)
    ]
    remarks = ["REMARK 350 BIOMOLECULE: 1", "REMARK 350 APPLY THE FOLLOWING TO CHAINS: B", *operators]
    (tmp_path / "x.pdb").write_text(
        text_of([*remarks, *atom_lines(), *(shifted(x, -40) for x in atom_lines("1sp1"))])
    )
    (tmp_path / "t.csv").write_text(
        'file,chain,assembly,ranges,label\nx.pdb,B,,"35-40,50-55",a\nx.pdb,B,1,,a\nx.pdb,"B,L",,,a\n'
    )
    surfdom(
        "build",
        "datasets",
        cwd=configure(tmp_path, catalog={"table": "t.csv"}, structures={"keep_metals": True}),
    )
    dataset = load_dataset(tmp_path)
    assert dataset.queries[["ranges", "residues"]].to_numpy().tolist() == [["35-40,50-55", 12]]
    assert sorted(dataset.collection["residues"]) == [28, 56, 57]
    lock = {
        "catalog": {"source": "lock", "table": "../results/datasets/lock.tsv"},
        "structures": {"sources": [".."]},
    }
    surfdom("build", "datasets", cwd=configure(tmp_path / "again", **lock))
    assert checksums(tmp_path / "again/results/datasets/shape") == checksums(dataset.folder / "shape")
    assert load_dataset(tmp_path / "again").manifest["settings"]["structures"]["keep_metals"] is True


def test_a_thinned_collection_a_training_table_and_one_lock_for_both(tmp_path, require):
    require(METHODS["3dzd-net"].is_installed, "PyTorch")
    project(
        tmp_path,
        [("1zaa", "B", "a"), ("1ard", "D", "a"), ("1ext", "A", "b")],
        collection={"max_identity": 0.3},
        training={"table": "training.csv"},
        methods=["3dzd-net"],
    )
    rows = [
        "1ext,,x,one",
        "1sp1,,y,one",
        "1adz,5-30,u,two",
        "1lfm,1-20,v,three",
        "1hj8,16-40,w,four",
        "1ppf,16-40,w,four",
    ]
    (tmp_path / "training.csv").write_text("pdb_id,ranges,label,fold\n" + "\n".join(rows))
    for entry in (row[:4] for row in rows):
        shutil.copy(demo_file(entry), tmp_path / f"my structures/{entry}.pdb.gz")
    (tmp_path / "sources.yaml").write_text(f"structures: {{sources: [{tmp_path}/my structures]}}")
    surfdom("build", "datasets", "--configfile", "config.yaml", "sources.yaml", cwd=tmp_path)
    dataset, training = load_dataset(tmp_path), load_dataset(tmp_path / "results/training")
    assert (len(dataset.collection), dataset.excluded["reason"][0][:10]) == (2, "redundant:")
    assert sorted(training.excluded["pdb_id"]) == ["1ext", "1sp1"]

    lock = {"source": "lock", "table": str(dataset.folder / "lock.tsv")}
    again = configure(tmp_path / "again", catalog=lock, methods=["3dzd-net"])
    shutil.copytree(tmp_path / "cache", again / "cache")
    surfdom("build", "datasets", "--configfile", "config.yaml", "../sources.yaml", cwd=again)
    for name in ("datasets/shape", "training/shape", "datasets/structures"):
        assert checksums(again / "results" / name) == checksums(tmp_path / "results" / name)


def test_the_index_holds_exactly_its_targets(tmp_path):
    def targets():
        return sorted(target.name[-11:] for target in Index.open(tmp_path / "results/index").targets)

    project(tmp_path, index={"targets": ["my structures"], "jobs": 2})
    assert "Indexing part 1" in steps(surfdom("build", "index", "--configfile", "config.yaml", cwd=tmp_path))
    assert len(targets()) == 4
    assert not steps(surfdom("build", "index", "--configfile", "config.yaml", cwd=tmp_path)) - {"index"}
    project(tmp_path, index={"jobs": 2})
    surfdom("build", "index", "--configfile", "config.yaml", cwd=tmp_path)
    assert targets() == [f"{item}_shape.ply" for item in range(4)]
