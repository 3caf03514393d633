import os
import shutil

import mrcfile
import numpy as np
import pytest
from browser import CHROMIUM, opened
from scipy import ndimage
from structures import as_mmcif, atom_lines, demo_file, number, position, put, shifted, text_of

from surfdom.api import SurfdomError, search
from surfdom.formats.maps import read_map
from surfdom.index.building import build_index
from surfdom.search import locating
from surfdom.search.inputs import list_inputs


def renumbered(lines, offset, by):
    return [
        put(put(shifted(line[:66], offset), 21, "A"), 22, f"{number(line) + by:4}")
        for line in lines
        if "OXT" not in line
    ]


def write_map(path, lines, voxel=1.0, sigma=1.3):
    atoms = np.array([position(line) for line in lines])
    origin = np.floor(atoms.min(axis=0)) - 12
    edges = [
        np.arange(low, high + 12, voxel) - voxel / 2
        for low, high in zip(origin, atoms.max(axis=0), strict=True)
    ]
    values = ndimage.gaussian_filter(np.histogramdd(atoms, edges)[0], sigma / voxel)
    values += np.random.default_rng(0).normal(0, 0.05 * values.max(), values.shape)
    with mrcfile.new(path, values.T.astype(np.float32)) as file:
        file.voxel_size, file.header.origin = voxel, tuple(origin)


def test_a_hit_names_both_copies_of_a_domain(tmp_path):
    domain = atom_lines("1crj")
    first, last = number(domain[0]), number(domain[-1])
    chain = [*renumbered(domain, 0, 100), *renumbered(atom_lines(), 70, 300), *renumbered(domain, -45, 500)]
    (tmp_path / "twice.pdb").write_text(text_of(chain))
    build_index([str(tmp_path / "twice.pdb")], tmp_path / "ix", None, {})
    [hit] = search(demo_file("1crj"), [tmp_path / "ix"]).table.itertuples()
    assert (hit.copies, hit.ranges) == (2, f"A:{first + 100}-{last + 100},{first + 500}-{last + 500}")
    assert (hit.aligned, hit.rmsd < 0.3) == (len({line[22:27] for line in domain}), True)


def test_alignment_in_a_given_pose_by_hand():
    ours = np.array([[0, 0, 0], [10, 0, 0], [20, 0, 0], [30, 0, 0]], np.float32)
    theirs = np.array([[0, 1, 0], [5, 30, 0], [20, 0, 2], [30, 9, 0]], np.float32)
    assert locating.aligned(ours, theirs) == (2, pytest.approx(np.sqrt(5 / 2)))


def test_a_short_loop_outside_the_query_does_not_end_a_range():
    distances = np.repeat([9.0, -3, 4, -3, 9], [30, 20, 4, 20, 30])
    assert np.flatnonzero(locating.covered(distances)).tolist() == list(range(30, 74))


def test_a_map_finds_its_model_where_it_lies(tmp_path):
    write_map(tmp_path / "m.mrc", atom_lines("1crj"))
    build_index([str(demo_file(entry)) for entry in ("1ext", "1crj", "1emd")], tmp_path / "ix", None, {})
    hits = search(tmp_path / "m.mrc", [tmp_path / "ix"])
    best = hits.table.iloc[0]
    assert (best["target"], best["e_value"] < 1e-3) == (str(demo_file("1crj")), True)
    assert best[["tx", "ty", "tz"]].tolist() == pytest.approx([0, 0, 0], abs=1)
    assert "contoured at" in hits.mended[0]


def test_a_maps_axes_may_come_in_any_order(tmp_path):
    values = np.random.default_rng(0).normal(size=(3, 4, 5)).astype(np.float32)
    with mrcfile.new(tmp_path / "m.ccp4", values.transpose(1, 0, 2).copy()) as file:
        header = file.header
        header.mapc, header.mapr, header.maps, header.nxstart, header.nystart, header.nzstart = (
            3,
            1,
            2,
            7,
            8,
            9,
        )
        header.mx, header.my, header.mz, header.cella = 10, 10, 10, (10, 20, 30)
    density = read_map(tmp_path / "m.ccp4")
    assert np.array_equal(density.values, values)
    assert density.origin == pytest.approx([8, 18, 21])


def test_maps_that_cannot_be_searched(tmp_path):
    write_map(tmp_path / "coarse.mrc", atom_lines("1crj"), voxel=5)
    write_map(tmp_path / "m.mrc", atom_lines())
    (tmp_path / "cut.map").write_bytes((tmp_path / "m.mrc").read_bytes()[:5000])
    for name, level, cause in (
        ("coarse.mrc", None, "too coarse"),
        ("m.mrc", 9, "outside"),
        ("cut.map", None, "not a"),
    ):
        with pytest.raises(SurfdomError, match=f"{name}: .*{cause}"):
            search(tmp_path / name, [demo_file("1zaa")], level=level)


def test_a_folder_as_a_download_leaves_it(tmp_path):
    folder = tmp_path / "in"
    for one, other in ("ab", "ba"):
        (folder / one).mkdir(parents=True)
        (folder / one / "link").symlink_to(folder / other)
    (folder / "a/model.pdb").write_text(text_of(atom_lines()))
    (folder / "a/model.cif").write_text(as_mmcif(text_of(atom_lines())))
    shutil.copy(demo_file("1sp1"), folder / os.fsdecode(b"caf\xe9.pdb.gz"))
    (folder / "gone.pdb").symlink_to("nowhere")
    (folder / "more.tar").write_bytes(b"")
    assert len(list_inputs([folder], "shape").inputs) == 3
    hits = search(folder / "a/model.pdb", [folder, folder / "a/model.pdb"], "volume")
    assert sorted(name.removeprefix(f"{folder}/") for name in hits.table["target"]) == [
        "a/model.cif",
        "caf\\xe9.pdb.gz",
    ]
    assert [line.split(": ")[1][:9] for line in hits.skipped] == ["a link to", "a tar arc"]


def test_a_blank_chains_printed_name_is_a_query(tmp_path):
    lines = [*(put(x, 21, " ") for x in atom_lines()), "TER", *(shifted(x, 50) for x in atom_lines("1sp1"))]
    (tmp_path / "two.pdb").write_text(text_of(lines))
    for name in search(demo_file("1zaa"), [tmp_path / "two.pdb"], "volume").table["target"]:
        assert search(name, [tmp_path / "two.pdb"], "volume").table["target"][0] == name


def test_superposed_holds_only_the_last_search_and_the_users_own(tmp_path):
    (tmp_path / "laid").mkdir()
    shutil.copy(demo_file("1zaa"), tmp_path / "laid/2_mine.pdb")
    for entry in ("1sp1", "1znf"):
        search(demo_file("1zaa"), [demo_file(entry)], superposed=tmp_path / "laid")
    assert sorted(path.name[:6] for path in (tmp_path / "laid").iterdir()) == ["1_1znf", "1_1znf", "2_mine"]


@pytest.mark.slow
def test_the_page(tmp_path, require):
    require(CHROMIUM, "Chromium")
    (tmp_path / "in").mkdir()
    for entry, name in (("1zaa", "z<img src=x onerror=alert(1)>"), ("1sp1", "a"), ("1ext", "m")):
        shutil.copy(demo_file(entry), tmp_path / f"in/{name}.pdb.gz")
    search(tmp_path / "in", [tmp_path / "in"], html=tmp_path / "hits.html")
    with opened(tmp_path / "hits.html") as page:
        picture, targets = "document.getElementById('view-both').toDataURL()", "#hits tbody td:nth-child(2)"
        page.select_option("#query", index=2)
        assert "z<img src=x" in page.locator(targets).first.inner_text()
        assert "34-61 of 28 residues" in page.locator("#hits tbody tr").first.inner_text()
        page.click("th:has-text('Target')")
        assert page.locator(targets).first.inner_text().strip().endswith("a.pdb.gz")
        before = page.evaluate(picture)
        assert len(before) > 30_000
        page.locator(targets).first.click()
        page.wait_for_function(f"(before) => {picture} !== before", arg=before)
