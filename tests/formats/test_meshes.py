import numpy as np
import pytest
from shapes import sphere

from surfdom.datatypes.mesh import Mesh
from surfdom.errors import InputError
from surfdom.formats.meshes import read_mesh, write_mesh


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
