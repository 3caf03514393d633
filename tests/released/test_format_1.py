"""What commit 3722687 wrote: a build of three zinc fingers with an `appfd` model, and a blind key."""

import shutil
import tarfile
from pathlib import Path

import pytest
import yaml
from running import checksums, surfdom
from structures import demo_file

from surfdom import api
from surfdom.config.layers import merged
from surfdom.dataset.manifest import verify
from surfdom.evaluation.blind import blind_ids
from surfdom.evaluation.matrices import read_matrix
from surfdom.formats.tables import read_tsv


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path / "old", filter="data")
    for entry in ("1zaa", "1sp1", "1ard"):
        shutil.copy(demo_file(entry), tmp_path / f"old/{entry}.pdb.gz")
    return tmp_path / "old"


def test_the_dataset_its_scores_and_its_key(old):
    dataset = api.load_dataset(old)
    assert verify(old) == (19, [])
    for role in ("queries", "collection"):
        volumes = [api.read_mesh(path).volume for path in dataset.mesh_paths(role, "electro")]
        assert volumes == pytest.approx(dataset.table(role)["volume"].tolist(), abs=0.1)
        assert list(map(len, dataset.sequences(role))) == dataset.table(role)["residues"].tolist()
    matrix = read_matrix(old / "results/matrices/shape/appfd.tsv", *dataset.ids)
    scored = read_tsv(old / "results/scores/summary.tsv", ["map"])["map"]
    assert api.score(matrix, dataset, seed=3).summary["map"].tolist() == pytest.approx(scored.tolist())
    key = (
        read_tsv(old / "key.tsv", ["id", "blind_id"]).sort_values("id").groupby("role")["blind_id"].agg(list)
    )
    assert blind_ids(dataset, old / "key.tsv") == (key["queries"], key["collection"])


def test_the_model(old):
    dataset = api.load_dataset(old)
    options = {"model": old / "results/models/shape/appfd", "settings": {"seed": 3}}
    table = api.search(dataset.mesh_paths("queries")[0], [old / "results"], "appfd", **options).table
    expected = read_matrix(old / "results/matrices/shape/appfd.tsv", *dataset.ids)[0]
    assert table.sort_values("target")["dissimilarity"].tolist() == pytest.approx(expected, abs=1e-3)


@pytest.mark.slow
def test_the_lock_table_and_a_build_over_the_old_one(old, tmp_path):
    before = api.load_dataset(old)
    settings = {"catalog": {"source": "lock", "table": "old/results/datasets/lock.tsv"}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(settings | {"structures": {"sources": ["old"]}}))
    surfdom("build", "datasets", cwd=tmp_path)
    again = api.load_dataset(tmp_path)
    assert again.manifest["inputs"]["changed_since_lock"] == {}
    assert merged([again.manifest["settings"], before.manifest["settings"]]) == again.manifest["settings"]
    same = ["id", "classes", "pdb_id", "chain", "residues", "net_charge"]
    assert again.collection[same].equals(before.collection[same])

    surfdom("build", "scores", cwd=old)
    items = "results/datasets/electro/collection"
    assert checksums(old / items) == checksums(tmp_path / items)
