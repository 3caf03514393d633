import numpy as np
import pytest
from browser import CHROMIUM, opened
from hypothesis import given, settings
from hypothesis import strategies as st
from running import failure, surfdom
from shapes import random_motion
from structures import atom_lines, demo_file, hetero, moved_to, name, number, position, put, text_of

from surfdom.api import SurfdomError, search
from surfdom.datatypes.residues import parse_ranges
from surfdom.formats.tables import read_tsv
from surfdom.index.building import build_index
from surfdom.search.inputs import Input
from surfdom.search.sites import Wanted, site_of

TRYPSIN, ELASTASE = atom_lines("1hj8"), atom_lines("1ppf")
STRANGERS = [demo_file(entry) for entry in ("1crj", "1emd", "1ext")]


def atom(lines, residue, wanted):
    return next(np.array(position(x)) for x in lines if (number(x), name(x)) == (residue, wanted))


def by_the_serine(lines):
    """Where a substrate's cut bond would lie: outside the catalytic serine and histidine."""
    between = (atom(lines, 195, "OG") + atom(lines, 57, "NE2") + atom(lines, 193, "N")) / 3
    outward = between - np.mean([position(line) for line in lines], axis=0)
    return between + 2 * outward / np.linalg.norm(outward)


@pytest.fixture
def complex_file(tmp_path):
    """Trypsin with a ligand, a far copy of the ligand, and a peptide as chain P."""
    place = by_the_serine(TRYPSIN)
    ligand = [hetero(f"C{at}", "LIG", 301, place + 0.8 * at, "A", "C") for at in range(2)]
    peptide = [put(line, 21, "P") for line in atom_lines() if number(line) < 38]
    offset = place - position(peptide[0])
    peptide = [moved_to(line, position(line) + offset) for line in peptide]
    far = hetero("C0", "LIG", 302, place + 200, "A", "C")
    (tmp_path / "complex.pdb").write_text(text_of([*TRYPSIN, "TER", *peptide, "TER", *ligand, far]))
    return tmp_path / "complex.pdb"


def residues_in(ranges):
    ends = ([int(end.rstrip("ABC")) for end in (span.start, span.end)] for span in parse_ranges(ranges))
    return {at for start, end in ends for at in range(start, end + 1)}


def test_a_catalytic_site_is_found_in_another_protease(tmp_path):
    build_index(list(map(str, [*STRANGERS, demo_file("1ppf")])), tmp_path / "ix", None, {})
    table = search(demo_file("1hj8"), [tmp_path / "ix"], site="57,191-195,214-215").table
    best = table.iloc[0]
    assert (best["target"], best["p_value"] < 0.01, len(table)) == (str(demo_file("1ppf")), True, 4)
    assert {57, 195} <= residues_in(best["ranges"])
    assert len(residues_in(best["ranges"])) < 30
    assert best["rmsd"] < 1.5


def test_the_ligand_is_carried_into_the_target(complex_file, tmp_path):
    search(
        f"{complex_file}:A",
        [demo_file("1ppf"), STRANGERS[0]],
        near="lig",
        superposed=tmp_path / "laid",
        top=1,
    )
    [file] = (tmp_path / "laid").glob("1_1ppf*_ligand.pdb")
    lines = [line for line in file.read_text().splitlines() if line.startswith("HETATM")]
    assert [line[17:26] for line in lines] == ["LIG A 301"] * 2
    assert position(lines[0]) == pytest.approx(by_the_serine(ELASTASE), abs=1.5)
    search(demo_file("1zaa"), [STRANGERS[2]], superposed=tmp_path / "laid")
    assert not file.exists()


def test_ways_to_name_a_site(complex_file):
    def points(chain, site=None, near=None):
        return len(site_of(Input("q", complex_file, chain), Wanted(site, near, None))[1].points)

    assert {points("A", near=text) for text in ("LIG", "A:LIG", "LIG301", "A:301", " lig ")} == {2}
    assert points("A", near="P") == points(None, near="P") == sum(number(x) < 38 for x in atom_lines())
    assert points("A", site="195") == points(None, site="A:195") == 6


@settings(max_examples=25, deadline=None)
@given(st.text("AP:LIG0139-,; ", max_size=8), st.booleans())
def test_any_text_names_a_site_or_is_refused(text, is_near):
    try:
        site = site_of(Input("q", demo_file("1zaa")), Wanted(*[None, text][:: 1 if is_near else -1], None))[1]
    except SurfdomError as error:
        assert "\n" not in str(error)  # noqa: PT017
    else:
        assert site.points.shape[1:] == (3,)


@pytest.mark.parametrize(
    ("chain", "options", "cause"),
    [
        (
            ":A",
            {"near": "ATP"},
            "no ligand or chain 'ATP' touches the query; the ligands that do are LIG, and the chains P",
        ),
        (":A", {"near": "LIG302"}, "no ligand or chain"),
        (":A,P", {"near": "P"}, "part of the query"),
        (":A,P", {"site": "35"}, "should name one of the chains A, P"),
        (":A", {"site": "900-905"}, "do not match the coordinates"),
        (":A", {"site": "57", "near": "P"}, "give one of them"),
        (":A", {"radius": 5}, "needs --site or --near"),
        (":A", {"site": "57", "radius": float("nan")}, "from 2.5 to 20"),
        (":A", {"site": "57", "iterations": 2}, "whole surfaces"),
        (":A", {"site": "57", "method": "3dzd"}, "finds no poses"),
        (":A", {"site": "197", "radius": 2.5}, "may be buried"),
    ],
)
def test_a_site_that_cannot_be_searched(complex_file, chain, options, cause):
    with pytest.raises(SurfdomError, match=cause):
        search(f"{complex_file}{chain}", [STRANGERS[2]], **options)


def test_a_mesh_has_no_site(surface_of, tmp_path):
    surface_of("1zaa").save(tmp_path)
    assert "need a structure" in failure(
        "search", tmp_path / "shape.ply", tmp_path / "shape.ply", "--site", "40", "--out", tmp_path / "o.tsv"
    )


def test_the_pose_of_a_target_does_not_matter(surface_of, tmp_path):
    from surfdom.formats.meshes import write_mesh

    mesh = surface_of("1ppf").mesh
    for seed in range(2):
        write_mesh(tmp_path / f"in/{seed}.ply", mesh.moved(*random_motion(seed)))
    first, second = search(demo_file("1hj8"), [tmp_path / "in"], site="57,191-195").table["dissimilarity"]
    assert first == pytest.approx(second, abs=0.02)


def test_a_pocket_that_was_cut_out_points_to_site(tmp_path):
    pocket = "40-43,55-58,94-99,102-103,146-148,189-197,213-220,224-228"
    printed = surfdom(
        "search", f"{demo_file('1hj8')}:A:{pocket}", demo_file("1ppf"), "--out", tmp_path / "hits.tsv"
    )
    assert "--site" in printed.stderr
    assert read_tsv(tmp_path / "hits.tsv").loc[0, ["p_value", "e_value"]].tolist() == ["", ""]


@pytest.mark.slow
def test_a_site_with_its_potential_on_the_page(tmp_path, require):
    require(CHROMIUM, "Chromium")
    targets = [demo_file("1lfm"), demo_file("1ext")]
    hits = search(
        demo_file("1crj"), targets, track="electro", site="72-73,82-87", html=tmp_path / "hits.html"
    )
    assert (hits.table["target"][0], hits.table["potential_similarity"][0] > 0.3) == (str(targets[0]), True)
    with opened(tmp_path / "hits.html") as page:
        assert "with its site in green" in page.inner_text("#caption-query")
        assert "of the site matched" in page.inner_text("#caption-both")
        assert hits.table["ranges"][0] in page.locator("#hits tbody tr").first.inner_text()
