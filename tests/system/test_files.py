import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from shapes import sphere

from surfdom.datatypes.mesh import Mesh
from surfdom.datatypes.residues import ResidueRange
from surfdom.errors import InputError, ProgramError
from surfdom.formats.meshes import read_mesh, write_mesh
from surfdom.formats.tables import read_tsv, write_tsv
from surfdom.system.files import file_name
from surfdom.system.programs import Program

TEXT = st.text(st.characters(categories=["L", "N", "P", "S"], include_characters=" '=+-@"), min_size=1)


@given(TEXT, TEXT)
def test_file_names_are_harmless_and_distinct(one, other):
    assert set(file_name(one)).isdisjoint("/. '")
    assert (file_name(one) == file_name(other)) == (one == other)


@given(st.lists(TEXT | st.sampled_from(["=1+1", "'=1", "4e68", "NA", "-3"]), min_size=1))
def test_text_survives_a_table_and_is_never_a_formula(tmp_path, cells):
    write_tsv(tmp_path / "t.tsv", pd.DataFrame({"name": cells, "n": 1}))
    assert read_tsv(tmp_path / "t.tsv")["name"].tolist() == cells
    assert not any(
        line.lstrip('"').startswith(tuple("=+@")) for line in (tmp_path / "t.tsv").read_text().split("\n")
    )


@pytest.mark.parametrize("is_ascii", [False, True])
def test_a_mesh_comes_back_exactly(tmp_path, is_ascii):
    ball = sphere(points=200)
    write_mesh(tmp_path / "m.ply", Mesh(ball.vertices, ball.faces, ball.vertices[:, 0] / 3), is_ascii)
    read = read_mesh(tmp_path / "m.ply")
    assert np.array_equal(read.vertices, ball.vertices)
    assert np.array_equal(read.faces, ball.faces)
    assert np.array_equal(read.potential, ball.vertices[:, 0] / 3)


def test_a_cut_mesh_is_refused(tmp_path):
    write_mesh(tmp_path / "m.ply", sphere(points=200))
    (tmp_path / "m.ply").write_bytes((tmp_path / "m.ply").read_bytes()[:-5])
    with pytest.raises(InputError, match="cut short"):
        read_mesh(tmp_path / "m.ply")


@given(st.integers(-999, 9999), st.integers(-999, 9999), st.sampled_from(["", "A"]))
def test_residue_ranges_parse(start, end, code):
    assert ResidueRange.parse(f"{start}{code}-{end}") == ResidueRange(f"{start}{code}", str(end))


def test_a_program_is_stopped_at_its_time_limit(tmp_path):
    with pytest.raises(ProgramError, match="did not finish"):
        Program("sleep", "").run(["30"], tmp_path, 0.1)
