"""A user's files, methods and names around a build."""

import json
import shutil
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import yaml
from running import checksums, configure, documented, failure, project, steps, surfdom
from structures import demo_file

from surfdom.api import load_dataset
from surfdom.catalog.plan import Plan
from surfdom.formats.tables import read_tsv
from surfdom.system.install import BUNDLE, RESOURCES

pytestmark = pytest.mark.slow
FINGERS = [("1zaa", "B", "one"), ("1sp1", "L", "other"), ("1ard", "D", "one")]


def test_a_build_keeps_what_it_did_not_write(tmp_path):
    project(tmp_path, FINGERS)
    beside = ["figures/mine.svg", "datasets/structures/mine.pdb", "datasets/shape/queries/notes.txt"]
    in_the_way = ["datasets/structures/collection/0.pqr", "scores/summary.tsv", "figures/upset.png"]
    for name in [*beside, *in_the_way]:
        (tmp_path / "results" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "results" / name).write_text("mine")
    for _ in in_the_way:
        named = failure("build", cwd=tmp_path).partition(" is in the way")[0]
        assert (tmp_path / named).read_text() == "mine"
        (tmp_path / named).unlink()
    surfdom("build", cwd=tmp_path)
    surfdom("build", cwd=project(tmp_path, FINGERS[:2]))
    assert [(tmp_path / "results" / name).read_text() for name in beside] == ["mine"] * 3
    assert len(list(tmp_path.glob("results/datasets/shape/collection/*"))) == 2


def test_queries_are_told_from_the_collection_by_content(tmp_path):
    folder = tmp_path / "a {x} b"
    for name, entry in {
        "{m}/x": "1zaa",
        "{m}/y": "1sp1",
        "{m}/z": "1ard",
        "other/x": "1znf",
        "other/copy": "1sp1",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(demo_file(entry), folder / f"{name}.pdb.gz")
    (folder / "{all}.csv").write_text("file,label\n" + "".join(f"{{m}}/{name}.pdb.gz,a\n" for name in "xyz"))
    (folder / "queries.csv").write_text("file,label\nother/x.pdb.gz,a\nother/copy.pdb.gz,a\n")
    configure(folder, catalog={"table": "{all}.csv"}, queries={"table": "queries.csv"})
    surfdom("build", "scores", "--directory", folder, cwd=tmp_path)
    dataset = load_dataset(folder)
    assert dataset.queries["chain"].tolist() == ["E", "L"]
    assert len(set(dataset.manifest["inputs"]["structures"].values())) == 4
    scores = read_tsv(folder / "results/scores/per_query.tsv", ["relevant"])
    assert scores.query("method == 'volume' and protocol == 'strict'")["relevant"].tolist() == [3, 2]

    lock = {"source": "lock", "table": str(dataset.folder / "lock.tsv")}
    again = configure(tmp_path / "again", catalog=lock, structures={"sources": [str(folder)]})
    shutil.copytree(folder / "cache", again / "cache")
    surfdom("build", "datasets", cwd=again)
    assert checksums(again / "results/datasets/shape") == checksums(dataset.folder / "shape")


def test_a_matrix_is_refused_once_the_numbering_changes(tmp_path):
    (tmp_path / "m.txt").write_text("1 2 3\n4 5 6\n")
    settings = {"matrices": [{"name": "mine", "file": "m.txt"}], "methods": []}
    surfdom("build", "scores", cwd=project(tmp_path, FINGERS, **settings))
    for name in ("results", "logs", ".snakemake"):
        shutil.rmtree(tmp_path / name)
    message = failure("build", "scores", cwd=project(tmp_path, FINGERS, seed=5, **settings))
    assert message.startswith("m.txt: it was first scored under another numbering")
    (tmp_path / "m.txt").write_text("3 2 1\n6 5 4\n")
    surfdom("build", "scores", cwd=tmp_path)


PEEKING = """
import json, numpy as np
from pathlib import Path
from surfdom.api import read_mesh
from helper import SIGN

def rank(queries, collection):
    centres = [[read_mesh(path).vertices.mean(0).tolist() for path in side] for side in (queries, collection)]
    beside = sorted(path.name for path in queries[0].parents[1].iterdir())
    seen = {"centres": centres, "names": [path.name for path in queries], "beside": beside}
    Path("seen.json").write_text(json.dumps(seen))
    volumes = ([read_mesh(path).volume for path in side] for side in (queries, collection))
    return SIGN * np.abs(np.subtract.outer(*volumes))
"""


def test_a_function_beside_the_configuration_gets_moved_queries_and_follows_edits(tmp_path):
    project(tmp_path, FINGERS, methods=[], custom_methods=[{"name": "mine", "function": "peeking:rank"}])
    (tmp_path / "peeking.py").write_text(PEEKING)
    build = ("build", "scores", "--configfile", tmp_path / "config.yaml", "--directory", tmp_path / "out")
    outcomes = []
    for sign in ("+1", "-1"):
        (tmp_path / "helper.py").write_text(f"SIGN = {sign}")
        done = steps(surfdom(*build, cwd=tmp_path / "my structures"))
        scores = read_tsv(tmp_path / "out/results/scores/summary.tsv", ["nn"])
        outcomes.append((scores["nn"][0], json.loads((tmp_path / "out/seen.json").read_text())))
    (first, seen), (second, seen_again) = outcomes
    assert (done, seen_again) == ({"Ranking with mine (shape)", "Scoring"}, seen)
    assert first == 1 > second
    assert (seen["names"], sorted(seen["beside"])) == (
        ["1_shape.ply", "2_shape.ply"],
        ["collection", "queries"],
    )
    queries, items = map(np.array, seen["centres"])
    assert np.linalg.norm(queries[:, None] - items, axis=2).min() > 5


def test_use_as_a_module_in_the_layout_that_snakedeploy_writes(tmp_path):
    (tmp_path / "workflow").mkdir()
    (tmp_path / "workflow/Snakefile").write_text(
        documented("cluster.md", "python\nconfigfile").replace("path/to/surfdom", str(BUNDLE))
    )
    shutil.copytree(BUNDLE / "config", tmp_path / "config")
    settings = yaml.safe_load((project(tmp_path, FINGERS) / "config.yaml").read_text())
    (tmp_path / "config.yaml").unlink()
    for entries in (FINGERS, FINGERS[:2]):
        project(tmp_path, entries)
        (tmp_path / "config/config.yaml").write_text(yaml.safe_dump(settings))
        command = [sys.executable, "-m", "snakemake", "--cores", "2", "size.txt"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        assert int((tmp_path / "size.txt").read_text()) == 1 + len(entries)


def test_the_scope_check_is_planned_with_its_domains_cut_out(tmp_path):
    (tmp_path / "offline.yaml").write_text("structures: {sources: []}")
    surfdom("build", "catalog", "--configfile", RESOURCES / "scope/config.yaml", "offline.yaml", cwd=tmp_path)
    plan = Plan.load(tmp_path / "cache/plans/datasets.json")
    assert (Counter(item.role for item in plan.items), len(plan.classes)) == (
        {"queries": 104, "collection": 275},
        52,
    )
    cut = [(item.role, item.residues) for item in plan.items if item.pdb_id in ("1hkc", "1bdg")]
    assert sorted(cut) == [("collection", ""), ("collection", "671-914"), ("queries", "671-914")]
