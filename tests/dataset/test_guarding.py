import json
import shutil

import numpy as np
import pytest
from labelled import make_dataset
from running import checksums, failure, surfdom
from structures import demo_file

from surfdom.api import SurfdomError, prepare
from surfdom.api.preparing import prepare_into
from surfdom.dataset.guarding import check_outputs


@pytest.fixture
def build(tmp_path):
    make_dataset(tmp_path / "results/datasets", ["a"], list("aab"), with_meshes=True)
    (tmp_path / "results/matrices/shape").mkdir(parents=True)
    (tmp_path / "results/matrices/shape/fit.tsv").write_text("1 2 3\n")
    return tmp_path


def test_what_may_be_replaced(build):
    (build / "link").symlink_to(build / "results/datasets")
    (build / "renamed key.csv").write_text("ROLE,BLIND_ID,ID\n")
    (build / "same").hardlink_to(source := build / "results/matrices/shape/fit.tsv")
    for name, message in {
        "link/collection.tsv": "part of a build",
        "results/datasets/shape/queries/1_shape.ply": "part of a build",
        "results/scores/summary.tsv": "part of a build",
        "results/report.html": "part of a build",
        "results/matrices/shape/fit.tsv": "inputs",
        "same": "inputs",
        "renamed key.csv": "key is never overwritten",
        "results": "is a folder",
    }.items():
        with pytest.raises(SurfdomError, match=message):
            check_outputs([build / name], [source])
    check_outputs([build / "results/datasets/hits.tsv", build / "results/mine/summary.tsv"], [source])


def test_no_command_replaces_an_input_a_build_or_a_key(build):
    surfdom("export", "blind", "results", "--out", "blind.zip", "--key", "key.tsv", cwd=build)
    assert (build / "key.tsv").stat().st_mode & 0o777 == 0o600
    np.savetxt(build / "summary.tsv", [[1, 2, 3]])
    before, query = checksums(build), "results/datasets/shape/queries/1_shape.ply"
    for command, message in {
        "export blind results --out key.tsv --key other.tsv": "key is never overwritten",
        "score summary.tsv --dataset results --out .": "summary.tsv is one of the command's inputs",
        "score summary.tsv --dataset results --out results/scores": "part of a build",
        f"search {query} results --out results/datasets/queries.tsv": "part of a build",
        f"search {query} results --out key.tsv": "key is never overwritten",
    }.items():
        assert message in failure(*command.split(), cwd=build)
    assert checksums(build) == before


@pytest.mark.parametrize("name", ["shape.ply", "electro.ply", "protonated.pqr", "status.json"])
def test_prepare_leaves_a_users_file_whether_it_fails_or_not(tmp_path, surface_of, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(SurfdomError, match="no chain Z"):
        prepare_into(tmp_path, demo_file("1zaa"), "Z", None, True, {})
    with pytest.raises(SurfdomError, match=f"{name} is in the way"):
        surface_of("1zaa").save(tmp_path)
    assert (tmp_path / name).read_text() == "{}"


def test_prepare_replaces_its_own_files(tmp_path, surface_of):
    prepare(shutil.copy(demo_file("1sp1"), tmp_path), settings={"surface": {"scale": 2}}).save(
        tmp_path / "out"
    )
    surface_of("1zaa").save(tmp_path / "out")
    listed = json.loads((tmp_path / "out/status.json").read_text())["files"]
    assert set(listed) == {"shape.ply", "protonated.pqr"}
    assert listed.items() < checksums(tmp_path / "out").items()
    assert not (tmp_path / "out/electro.ply").exists()
