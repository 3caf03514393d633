import gzip
import io
import json
import os
import shutil
import tarfile

import numpy as np
import pytest
from running import failure, surfdom
from shapes import lumpy, random_motion
from structures import as_mmcif, atom_lines, demo_file, text_of

from surfdom.api import SurfdomError, search
from surfdom.formats.meshes import write_mesh
from surfdom.formats.tables import read_tsv
from surfdom.index import building
from surfdom.index.building import build_index
from surfdom.index.store import Index
from surfdom.methods.fit import backbone
from surfdom.search import matching

ENTRIES = ["1sp1", "1znf", "1ext", "1ard"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    for entry in ENTRIES:
        shutil.copy(demo_file(entry), tmp_path / f"in/{entry}.pdb.gz")
    return tmp_path / "in"


def indexed(out, *targets, **options):
    return build_index(list(map(str, targets)), out, options.pop("track", None), {}, **options)


def names(index):
    return sorted(os.path.basename(target.name) for target in index.targets)  # noqa: PTH119


def test_the_commands_on_an_index_that_has_moved_and_lost_its_sources(tmp_path, folder):
    (folder / "notes.pdb").write_text("to do\n")
    assert (
        "4 targets; 1 skipped" in surfdom("index", "in", "--out", "ix", "--threads", 1, cwd=tmp_path).stdout
    )
    assert "notes.pdb: no atoms" in (tmp_path / "ix/skipped.tsv").read_text()
    (tmp_path / "ix").rename(tmp_path / "moved")
    (tmp_path / "queries").mkdir()
    for entry in ("1sp1", "1ext"):
        shutil.copy(folder / f"{entry}.pdb.gz", tmp_path / "queries")
    shutil.rmtree(folder)
    surfdom("search", "queries", "moved", "--out", "hits.tsv", "--threads", 1, cwd=tmp_path)
    hits = read_tsv(tmp_path / "hits.tsv", ["e_value", "p_value", "rmsd"])
    best = hits.groupby("query").head(1)
    assert best["target"].tolist() == ["in/1ext.pdb.gz", "in/1sp1.pdb.gz"]
    assert best["rmsd"].max() < 0.3
    assert hits["e_value"].tolist() == pytest.approx((4 * hits["p_value"]).tolist(), rel=1e-5, abs=0)


def test_repeating_adds_what_is_new_and_replaces_what_has_changed(tmp_path, folder):
    first = indexed(tmp_path / "ix", folder).record["shards"]
    assert indexed(tmp_path / "ix", folder).record["shards"] == first
    write_mesh(folder / "blob.ply", lumpy())
    shutil.copy(demo_file("1ext"), folder / "1ard.pdb.gz")
    index = indexed(tmp_path / "ix", folder)
    assert index.record["shards"][: len(first)] == first
    assert names(index) == sorted(["blob.ply", *(f"{entry}.pdb.gz" for entry in ENTRIES)])
    lengths = {t.name[-11:-7]: len(t.residues().labels) for t in index.targets if t.residues()}
    assert lengths["1ard"] == lengths["1ext"]


def test_an_interrupted_index_is_refused_and_then_resumed(tmp_path, folder, monkeypatch):
    made, make_shard = [], building.make_shard

    def dying(*arguments):
        if len(made) == 2:
            raise KeyboardInterrupt
        made.append(arguments[1])
        return make_shard(*arguments)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patched.setattr(building, "make_shard", dying)
        indexed(tmp_path / "ix", folder)
    with pytest.raises(SurfdomError, match="interrupted"):
        search(demo_file("1zaa"), [tmp_path / "ix"])
    index = indexed(tmp_path / "ix", demo_file("1zaa"))
    assert (index.record["shards"][:2], len(index.targets)) == (made, 5)


@pytest.mark.parametrize("ending", ["npy", "json"])
def test_damage_is_refused(tmp_path, folder, ending):
    indexed(tmp_path / "ix", folder)
    file = next((tmp_path / "ix/shards").glob(f"*.{ending}"))
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(SurfdomError, match="damaged"):
        search(demo_file("1zaa"), [tmp_path / "ix"])
    assert len(search(demo_file("1zaa"), [indexed(tmp_path / "ix", folder).folder]).table) == 4


def test_a_tar_archive_with_one_model_in_two_formats(tmp_path):
    members = {
        "AF-1.pdb.gz": gzip.compress(text_of(atom_lines()).encode()),
        "AF-1.cif.gz": gzip.compress(as_mmcif(text_of(atom_lines())).encode()),
        "../up/AF-2.pdb": text_of(atom_lines("1sp1")).encode(),
        "README": b"models",
    }
    with tarfile.open(tmp_path / "proteome.tar", "w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    index = indexed(tmp_path / "ix", tmp_path / "proteome.tar")
    assert names(index) == ["AF-1.pdb.gz", "AF-2.pdb"]
    assert "1 members" in index.skipped[0]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ix", "proteome.tar"]


def test_a_newer_format_and_another_track_and_a_users_file_are_refused(tmp_path, folder):
    indexed(tmp_path / "ix", folder / "1sp1.pdb.gz")
    with pytest.raises(SurfdomError, match="no potentials"):
        search(demo_file("1zaa"), [tmp_path / "ix"], track="electro")
    with pytest.raises(SurfdomError, match="an index already"):
        indexed(tmp_path / "other", tmp_path / "ix")
    record = json.loads((tmp_path / "ix/index.json").read_text())
    (tmp_path / "ix/index.json").write_text(json.dumps(record | {"format_version": 2}))
    with pytest.raises(SurfdomError, match="format version 2"):
        Index.open(tmp_path / "ix")
    (folder / "index.json").write_text("{}")
    assert "index.json" in failure("index", folder, "--out", folder)
    assert (folder / "index.json").read_text() == "{}"


def test_the_prefilter_keeps_the_true_hit_and_its_score(tmp_path, monkeypatch):
    monkeypatch.setattr(matching, "FEWEST", 4)
    monkeypatch.setattr(matching, "_PROMISING", 0)  # these lumps are all somewhat alike
    for seed in range(16):
        write_mesh(tmp_path / f"in/{seed}.ply", lumpy(seed))
    write_mesh(tmp_path / "q.ply", lumpy(11).moved(*random_motion(3)))
    indexed(tmp_path / "ix", tmp_path / "in")
    quick, full = (search(tmp_path / "q.ply", [tmp_path / "ix"], exhaustive=x).table for x in (False, True))
    assert (len(quick) < 16, len(full), quick["target"][0]) == (True, 16, str(tmp_path / "in/11.ply"))
    columns = ["dissimilarity", "e_value", "tx"]
    assert np.array_equal(quick[columns], full.set_index("target").loc[quick["target"], columns])


def test_the_potential_is_reported_apart_from_the_shape(tmp_path):
    mesh = lumpy()
    for name, sign in (("same", 1), ("opposite", -1)):
        write_mesh(
            tmp_path / f"in/{name}.ply", type(mesh)(mesh.vertices, mesh.faces, sign * mesh.vertices[:, 0] / 5)
        )
    indexed(tmp_path / "ix", tmp_path / "in", track="electro")
    table = search(tmp_path / "in/same.ply", [tmp_path / "ix"], track="electro").table
    assert table["potential_similarity"].tolist() == pytest.approx([1, -1], abs=0.05)


def test_an_index_from_another_network_gives_the_same_hits(tmp_path, monkeypatch):
    monkeypatch.setattr(matching, "FEWEST", 1)
    files = [demo_file(entry) for entry in ("1ext", "2hey", "1zfd")]
    indexed(tmp_path / "ours", *files)
    with monkeypatch.context() as patch:
        patch.setattr(backbone, "name", lambda: "backbone_other")
        indexed(tmp_path / "theirs", *files)
    ours, theirs = (search(files[0], [tmp_path / name]).table for name in ("ours", "theirs"))
    assert "backbone_other" in Index.open(tmp_path / "theirs").targets[0].places
    assert ours.equals(theirs)
