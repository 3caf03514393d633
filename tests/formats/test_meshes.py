import numpy as np
import pytest
from meshfiles import WRITERS
from running import surfdom
from shapes import sphere

from surfdom.datatypes.mesh import Mesh
from surfdom.errors import InputError
from surfdom.formats.meshes import read_mesh, write_mesh
from surfdom.surface.accepting import read_surface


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


@pytest.mark.parametrize("name", WRITERS)
def test_other_programs_formats(tmp_path, name):
    ball = sphere(points=200)
    WRITERS[name](tmp_path / name, ball)
    read = read_surface(tmp_path / name)
    assert (len(read.vertices), read.volume, read.repairs) == (200, pytest.approx(ball.volume), ())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.off", "OFF\n1000000000 4 0\n0 0 0\n"),
        ("a.ply", "ply\nformat ascii 1.0\nelement vertex 1000000000\nend_header\n"),
    ],
)
def test_a_header_that_claims_too_much(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="claims 1,000,000,000"):
        read_mesh(tmp_path / name)


def test_the_export_for_pymol(tmp_path):
    ball = sphere(points=200)
    write_mesh(tmp_path / "m.ply", Mesh(ball.vertices, ball.faces, np.resize([-9.0, 0, 2.5], 200)))
    surfdom("export", "pymol", "m.ply", "--out", "seen.ply", cwd=tmp_path)
    lines = (tmp_path / "seen.ply").read_text().partition("end_header\n")[2].splitlines()
    assert [line.split()[4:] for line in lines[:3]] == [
        ["220", "30", "30"],
        ["255"] * 3,
        ["142", "158", "238"],
    ]
