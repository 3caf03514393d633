import shutil

import numpy as np
import pytest
from labelled import make_dataset
from running import failure, surfdom
from shapes import lumpy, random_motion, scaled
from structures import atom_lines, demo_file, name, position, put, shifted, text_of

from surfdom.api import SurfdomError, search
from surfdom.datatypes.mesh import Mesh
from surfdom.formats.meshes import read_mesh, write_mesh
from surfdom.formats.tables import read_tsv


def test_the_command_on_structures_and_meshes(tmp_path):
    (tmp_path / "a folder").mkdir()
    finger = [shifted(line, 60) for line in atom_lines()]
    (tmp_path / "a folder/two.pdb").write_text(
        text_of([*atom_lines("1ext"), "TER", *(put(x, 21, "Z") for x in finger)])
    )
    (tmp_path / "a folder/notes.pdb").write_text("to do\n")
    write_mesh(tmp_path / "a folder/blob.ply", lumpy())
    shutil.copy(demo_file("1zaa"), tmp_path / "q.pdb.gz")
    options = ("--out", "hits.tsv", "--superposed", "laid", "--top", 1, "--threads", 1)
    result = surfdom("search", "q.pdb.gz:B:35-59", "a folder", *options, cwd=tmp_path)
    assert "skipped a folder/notes.pdb: no atoms" in result.stderr
    assert "a folder/two.pdb:Z" in result.stdout

    hits = read_tsv(tmp_path / "hits.tsv", ["p_value", "tx"])
    assert (len(hits), hits["target"][0]) == (3, "a folder/two.pdb:Z")
    assert hits["p_value"][0] < 1e-6 < 0.01 < hits["p_value"][1]
    assert hits["tx"][0] == pytest.approx(60, abs=0.5)
    assert 0.7 < read_mesh(tmp_path / "laid/1_two_pdb_Z.ply").potential.mean() < 1
    laid = [
        line for line in (tmp_path / "laid/1_two_pdb_Z.pdb").read_text().splitlines() if name(line) == "CA"
    ]
    original = next(line for line in finger if name(line) == "CA" and line[22:27] == laid[0][22:27])
    assert position(laid[0]) == pytest.approx(position(original), abs=0.3)


@pytest.mark.parametrize("method", ["fit", "3dzd", "appfd", "volume"])
def test_a_dataset_as_the_target(tmp_path, method):
    dataset = make_dataset(tmp_path / "set", ["a"], list("abc"), with_meshes=True)
    wanted = dataset.mesh_paths("collection")[1]
    write_mesh(tmp_path / "q.ply", read_mesh(wanted).moved(*random_motion(0)))
    table = search(tmp_path / "q.ply", [dataset.folder], method, threads=2).table
    assert table.loc[0, ["target", "label"]].tolist() == [str(wanted), "i1 A b"]
    assert np.all(np.diff(table["dissimilarity"]) > 0)


def test_freshly_compiled_and_cached_code_give_the_same_numbers(tmp_path):
    make_dataset(tmp_path / "set", ["a"], list("abcdef"), with_meshes=True)
    for out in ("fresh.tsv", "cached.tsv"):
        arguments = ("search", "set/shape/queries/1_shape.ply", "set", "--out", out, "--threads", 1)
        surfdom(*arguments, cwd=tmp_path, env={"NUMBA_CACHE_DIR": str(tmp_path / "compiled")})
    assert (tmp_path / "fresh.tsv").read_text() == (tmp_path / "cached.tsv").read_text()


def test_unusable_input_is_explained(tmp_path):
    blob = lumpy(points=500)
    meshes = {
        "good": blob,
        "open": Mesh(blob.vertices, blob.faces[9:]),
        "cloud": Mesh(blob.vertices, blob.faces[:0]),
    }
    for stem, mesh in (meshes | {"nm": scaled(blob, 0.1)}).items():
        write_mesh(tmp_path / f"{stem}.ply", mesh)
    (tmp_path / "empty").mkdir()
    for target, message in {
        "open.ply": "is open",
        "cloud.ply": "point cloud",
        "nm.ply": "rescale it to Å",
    }.items():
        for pair in ((target, "good.ply"), ("good.ply", target)):
            with pytest.raises(SurfdomError, match=f"{target}: .*{message}"):
                search(tmp_path / pair[0], [tmp_path / pair[1]])
    with pytest.raises(SurfdomError, match="no potential"):
        search(tmp_path / "good.ply", [tmp_path / "good.ply"], track="electro")
    assert failure("search", "good.ply", "empty", "--out", "h.tsv", cwd=tmp_path).startswith(
        "empty: the folder has no"
    )
    assert not (tmp_path / "h.tsv").exists()
