import zipfile

import numpy as np
import pytest
from labelled import make_dataset
from running import failure, surfdom

from surfdom.formats.meshes import read_mesh
from surfdom.formats.tables import read_tsv


@pytest.fixture
def dataset(tmp_path):
    return make_dataset(
        tmp_path / "set", ["a", "b c"], ["a", "b c", "a;b c", "d", "d", "d"], with_meshes=True
    )


def test_princeton_files(dataset, tmp_path):
    surfdom("export", "cla", dataset.folder, "--out", tmp_path)
    expected = "PSB 1\n3 7\n\na 0 2\n0\n2\n\nb+20+c 0 2\n1\n2\n\nd 0 3\n3\n4\n5\n"
    assert (tmp_path / "collection.cla").read_text() == expected


def test_a_challenge_from_archive_to_scores(dataset, tmp_path):
    export = (
        "export",
        "blind",
        dataset.folder,
        "--out",
        tmp_path / "blind.zip",
        "--key",
        tmp_path / "key.tsv",
    )
    surfdom(*export, "--seed", 5)
    assert "never overwritten" in failure(*export)
    with zipfile.ZipFile(tmp_path / "blind.zip") as archive:
        assert [name[-4:] for name in archive.namelist()] == [".ply"] * 16
        archive.extractall(tmp_path)
    queries = [read_mesh(tmp_path / f"shape/queries/{n}_shape.ply") for n in (1, 2)]
    items = [read_mesh(tmp_path / f"shape/collection/{n}_shape.ply") for n in range(6)]
    originals = [read_mesh(path) for path in dataset.mesh_paths("collection")]
    assert sorted(m.volume for m in items) == pytest.approx(sorted(m.volume for m in originals), rel=1e-4)
    assert [m.volume for m in items] != pytest.approx([m.volume for m in originals], rel=1e-4)
    assert not any(
        np.allclose(np.ptp(a.vertices, axis=0), np.ptp(b.vertices, axis=0)) for a in items for b in originals
    )

    np.save(
        tmp_path / "entry.npy", [[abs(query.volume - item.volume) for item in items] for query in queries]
    )
    options = ("--dataset", dataset.folder, "--key", tmp_path / "key.tsv", "--out", tmp_path, "--no-report")
    surfdom("score", tmp_path / "entry.npy", *options)
    assert read_tsv(tmp_path / "summary.tsv", ["nn"])["nn"][0] == 1
