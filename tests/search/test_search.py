import shutil
from pathlib import Path

import numpy as np
import pytest
from labelled import make_dataset
from meshfiles import WRITERS
from running import failure, surfdom
from shapes import lumpy, random_motion, scaled
from structures import atom_lines, demo_file, name, position, put, shifted, text_of

from surfdom.api import SurfdomError, prepare, search
from surfdom.datatypes.mesh import Mesh
from surfdom.formats.meshes import read_mesh, write_mesh
from surfdom.formats.tables import read_tsv
from surfdom.system.files import write_json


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

    hits = read_tsv(tmp_path / "hits.tsv", ["dissimilarity", "tx"])
    assert (len(hits), hits["target"][0]) == (3, "a folder/two.pdb:Z")
    assert hits["dissimilarity"][0] < 0.3 < 0.5 < hits["dissimilarity"][1]
    assert {*hits["p_value"], *hits["e_value"]} == {""}  # 25 residues are too few
    assert "gets no p-values" in result.stderr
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


@pytest.mark.slow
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
        "open": Mesh(blob.vertices, blob.faces[200:]),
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


def test_a_folder_that_holds_a_build_and_an_earlier_searchs_output(tmp_path):
    folder = tmp_path / "work"
    dataset = make_dataset(folder / "results/datasets", ["a"], list("ab"), with_meshes=True)
    make_dataset(folder / "results/training", [], ["c"], with_meshes=True)
    (folder / "cache").mkdir()
    shutil.copy(demo_file("1sp1"), folder / "cache")
    write_mesh(folder / "mine.ply", lumpy(7))
    expected = {str(path) for path in (*dataset.mesh_paths("collection"), folder / "mine.ply")}
    for _ in range(2):
        assert set(search(demo_file("1zaa"), [folder], superposed=folder, top=1).table["target"]) == expected
    assert sorted(path.suffix for path in folder.glob("1_*")) == [".pdb", ".ply"]


def test_a_query_is_prepared_as_the_target_dataset_was(tmp_path):
    settings = {"surface": {"scale": 2, "probe_radius": 2.0}}
    for label, built_with in (("one", settings), ("other", {})):
        dataset = make_dataset(tmp_path / label, ["a"], ["a"])
        write_json(dataset.folder / "manifest.json", dataset.manifest | {"settings": built_with})
        write_mesh(
            dataset.mesh_paths("collection")[0], prepare(demo_file("1zaa"), None, None, True, settings).mesh
        )

    def difference(*targets, **options):
        return search(demo_file("1zaa"), [tmp_path / t for t in targets], "volume", **options).table[
            "dissimilarity"
        ][0]

    assert difference("one") == 0 < 0.01 < difference("one", settings={"surface": {"scale": 4}})
    with pytest.raises(SurfdomError, match=r"built with different surface\.probe_radius"):
        difference("one", "other")


def test_a_learned_model_does_not_depend_on_the_targets_order(tmp_path):
    files = make_dataset(tmp_path, ["a"], list("abc"), with_meshes=True).mesh_paths("collection")
    one, other = (
        search(files[0], files[::step], "appfd", cache=tmp_path / str(step)).table for step in (1, -1)
    )
    assert one.equals(other)


def test_a_damaged_cache_is_mended_by_the_same_search(tmp_path):
    arguments = (demo_file("1zaa"), [demo_file("1sp1")], "3dzd")
    before = search(*arguments, cache=tmp_path).table
    files = list(tmp_path.glob("*/*.npz"))
    for file in files:
        file.write_bytes(file.read_bytes()[:-1])
    assert len(files) == 8
    assert search(*arguments, cache=tmp_path).table.equals(before)


def test_files_are_known_by_their_content_and_repairs_are_told_each_time(tmp_path):
    blob = lumpy(points=500)
    write_mesh(tmp_path / "holed.ply", Mesh(blob.vertices, blob.faces[1:]))
    WRITERS["msms.vert"](tmp_path / "msms.vert", blob)
    for name_ in ("d1zaab_", "1zaa.pdb1"):
        (tmp_path / name_).write_text(text_of(atom_lines()))
    (tmp_path / "notes").write_text("ATOM is a word\n")
    for _ in range(2):
        hits = search(f"{tmp_path}/d1zaab_:B:35-40,45-60", [tmp_path], "volume")
        assert {Path(name).name for name in hits.table["target"]} == {
            "holed.ply",
            "msms.vert",
            "d1zaab_",
            "1zaa.pdb1",
        }
        assert (hits.skipped, hits.mended) == ([], [f"{tmp_path}/holed.ply: closed 1 small hole"])
