import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from shapes import sphere
from skimage.measure import marching_cubes

from surfdom.datatypes.chain import Chain
from surfdom.datatypes.mesh import Mesh
from surfdom.errors import InputError, StructureError
from surfdom.formats import meshlab
from surfdom.surface import voxels
from surfdom.surface.accepting import read_surface, usable_surface
from surfdom.surface.checks import check_surface
from surfdom.surface.edt import edt_surface, excluded_solid
from surfdom.surface.geometry import count_outside, outer_pieces
from surfdom.surface.settings import SurfaceSettings
from surfdom.surface.topology import is_closed_manifold, piece_of_each_face

SETTINGS = SurfaceSettings("edt", 1.4, 4.0, 300)


@given(st.integers(0, 1000), st.sampled_from([2.0, 3.1, 4.0]))
def test_the_solid_is_that_of_a_full_distance_transform(seed, scale):
    rng = np.random.default_rng(seed)
    shape, centres, radii, probe = (
        (56, 57, 59),
        rng.integers(17, 39, (8, 3)),
        rng.uniform(1.2, 2, 8) * scale,
        1.4 * scale,
    )
    distances = np.linalg.norm(np.moveaxis(np.indices(shape), 0, -1)[..., None, :] - centres, axis=-1)
    accessible = (distances <= radii + probe + 0.5).any(axis=-1)
    boundary = accessible & ~ndimage.binary_erosion(accessible, np.ones((3, 3, 3)))
    deep = accessible & (ndimage.distance_transform_edt(~boundary) >= probe - 0.5 / (scale - 0.4))
    assert np.array_equal(
        excluded_solid(shape, centres, radii, probe, scale), deep | (distances <= radii + 0.5).any(axis=-1)
    )


@given(st.integers(0, 1000))
def test_cavities_are_filled_as_by_scipy(seed):
    solid = np.pad(np.random.default_rng(seed).random((9, 10, 17)) < 0.7, 1)
    assert np.array_equal(voxels.without_cavities(solid), ndimage.binary_fill_holes(solid))


def test_one_atom_gives_a_ball():
    atom = Chain(("GLY",), ("1",), np.array(["CA"]), np.array([0]), np.array([[5.0, -7.0, 9.0]]))
    mesh, _ = edt_surface(atom, SETTINGS)
    assert np.linalg.norm(mesh.vertices - atom.coordinates, axis=1).mean() == pytest.approx(
        1.9 + 0.5 / 4, abs=0.15
    )
    assert check_surface(mesh, atom.coordinates).pieces == 1


@pytest.mark.parametrize(("longest", "scale"), [(40, 4), (92.2, 4 * 300 / 403), (400, 2)])
def test_the_cap_on_the_grid(longest, scale):
    assert SETTINGS.scale_for(np.array([longest, 10, 10])) == pytest.approx(scale)


def test_wrong_meshes_are_not_accepted():
    ball, centre = sphere(), np.zeros((1, 3))
    for mesh, atoms, message in [
        (Mesh(ball.vertices, ball.faces[1:]), centre, "closed"),
        (ball.flipped(), centre, "inward"),
        (ball, centre + 7, "1 of 1 atoms lie outside"),
        (Mesh(ball.vertices * np.nan, ball.faces), centre, "finite"),
    ]:
        with pytest.raises(StructureError, match=message):
            check_surface(mesh, atoms)


def save_off(path, vertices, faces):
    lines = ["OFF", f"{len(vertices)} {len(faces)} 0", *(" ".join(map(str, row)) for row in vertices)]
    path.write_text("\n".join([*lines, *(f"3 {a} {b} {c}" for a, b, c in faces), ""]))
    return path


def test_a_users_loose_inward_triangles_are_mended(tmp_path):
    ball = sphere(points=500).flipped()
    file = save_off(
        tmp_path / "soup.OFF", ball.vertices[ball.faces.ravel()], np.arange(ball.faces.size).reshape(-1, 3)
    )
    assert read_surface(file).volume == pytest.approx(4 / 3 * np.pi * 1000, rel=0.02)


@pytest.mark.parametrize(
    ("scale", "faces", "message"),
    [
        (1, slice(200, None), "is open"),
        (1, slice(0), "point cloud"),
        (0.1, slice(None), "in Å"),
        (100, slice(None), "in Å"),
    ],
)
def test_a_users_unusable_mesh_is_explained(tmp_path, scale, faces, message):
    ball = sphere(points=500)
    with pytest.raises(InputError, match=rf"m\.off: .*{message}"):
        read_surface(save_off(tmp_path / "m.off", ball.vertices * scale, ball.faces[faces]))


def joined(*meshes):
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)], dtype=np.int32)
    faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]
    return Mesh(np.vstack([mesh.vertices for mesh in meshes]), np.vstack(faces))


@given(st.integers(0, 1000))
def test_topology_agrees_with_meshlab(seed):
    solid = np.pad(np.random.default_rng(seed).random((6, 6, 6)) < 0.3, 1)
    vertices, faces, _, _ = marching_cubes(solid, 0.499)
    if seed % 3 == 0:  # two fans that meet at one vertex
        faces[faces == faces.max()] = 0
    mesh = Mesh(vertices, faces.astype(np.int32)).with_faces(np.arange(len(faces)) >= (seed % 3 == 1))
    theirs = meshlab.to_mesh_set(mesh).get_topological_measures()
    assert is_closed_manifold(mesh) == (theirs["is_mesh_two_manifold"] and not theirs["boundary_edges"])
    if seed % 3:
        assert piece_of_each_face(mesh).max() + 1 == theirs["connected_components_number"]


def test_rays_tell_inside_from_outside():
    ball, other = sphere(10), sphere(4, centre=(-3, 2, 30))
    mesh = outer_pieces(joined(sphere(3, centre=(1, 2, 3)).flipped(), ball, other.flipped()))
    assert mesh.volume == pytest.approx(ball.volume + other.volume)
    points = np.random.default_rng(0).uniform(-12, 12, (2000, 3))
    radii = np.linalg.norm(points, axis=1)
    assert [count_outside(mesh, points[side]) for side in (radii < 9.5, radii > 10.5)] == [
        0,
        sum(radii > 10.5),
    ]


def test_pieces_holes_and_voids_are_mended_and_named():
    ball, other = sphere(10), sphere(6, centre=(30, 0, 0))
    faces = ball.faces.copy()
    faces[100:103] = faces[100:103, ::-1]
    whole = joined(Mesh(ball.vertices, faces[1:]), other.flipped(), sphere(3).flipped())
    mesh = usable_surface(Mesh(whole.vertices, whole.faces, whole.vertices[:, 0]), "m")
    assert mesh.volume == pytest.approx(ball.volume + other.volume, rel=1e-4)
    assert mesh.potential == pytest.approx(mesh.vertices[:, 0], abs=1e-4)
    assert mesh.repairs == (
        "turned 3 faces to agree with the rest",
        "closed 1 small hole",
        "filled 1 inner void",
        "turned 1 piece outward",
    )
