import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.stats import wasserstein_distance
from shapes import lumpy, random_motion, scaled, sphere, torus

from surfdom.datatypes.mesh import Mesh
from surfdom.methods.pwksm import cumulative_maps, map_scores
from surfdom.methods.pwksm.projection import POLES, conformal_sphere, planar_maps
from surfdom.methods.pwksm.remeshing import is_sphere_like, light_copy, sphere_like_skin
from surfdom.methods.pwksm.spectrum import eigenpairs, wave_kernel_signature
from surfdom.methods.registry import create_method


def test_the_spectrum_of_a_sphere():
    expected = [degree * (degree + 1) / 10**2 for degree in range(5) for _ in range(2 * degree + 1)]
    assert eigenpairs(sphere(10, 3000), 25)[0] == pytest.approx(expected, rel=0.01, abs=1e-9)


def test_the_signature_ignores_size_and_bending():
    blob = lumpy(points=800)
    assert wave_kernel_signature(scaled(blob, 3)) == pytest.approx(wave_kernel_signature(blob), abs=1e-4)
    ball = sphere(10, 3000)
    dented = ball.vertices.copy()
    dented[:, 2] = np.minimum(dented[:, 2], 2 * 7 - dented[:, 2])  # reflecting a cap keeps all lengths
    difference = wave_kernel_signature(Mesh(dented, ball.faces)) - wave_kernel_signature(ball)
    assert np.abs(difference).sum(axis=1).mean() < 0.03


def angles(vertices, faces):
    edges = np.roll(vertices[faces], -1, axis=1) - vertices[faces]
    edges /= np.linalg.norm(edges, axis=2, keepdims=True)
    return np.degrees(np.arccos(-(edges * np.roll(edges, 1, axis=1)).sum(axis=2)))


def test_the_map_to_the_sphere_keeps_angles():
    ball = sphere(1, 3000)
    assert np.median(np.linalg.norm(conformal_sphere(ball) - ball.vertices, axis=1)) < 0.02
    egg = Mesh(ball.vertices * np.float32([20, 12, 10]), ball.faces)
    conformal, radial = (
        np.abs(angles(mapped, ball.faces) - angles(egg.vertices, ball.faces)).mean()
        for mapped in (conformal_sphere(egg), ball.vertices)
    )
    assert conformal < 3 < 8 < radial


def test_seven_maps_start_at_their_poles():
    points = sphere(1, 5000).vertices
    maps = planar_maps(points, points)
    assert maps.shape == (7, 12, 24, 3)
    assert maps[:, 0].mean(axis=1) == pytest.approx(
        POLES / np.linalg.norm(POLES, axis=1, keepdims=True), abs=0.03
    )


@pytest.mark.parametrize("case", ["tunnel", "two pieces"])
def test_a_skin_spans_tunnels_and_gaps(case):
    one, other = sphere(8, 500), sphere(8, 500, (30, 0, 0))
    pair = Mesh(np.vstack([one.vertices, other.vertices]), np.vstack([one.faces, other.faces + 500]))
    surface = light_copy(torus() if case == "tunnel" else pair, 1000)
    skin = sphere_like_skin(surface)
    assert (is_sphere_like(surface), is_sphere_like(skin)) == (False, True)
    assert KDTree(surface.vertices).query(skin.vertices)[0].max() < 14
    assert Mesh(conformal_sphere(skin), skin.faces).volume == pytest.approx(4 / 3 * np.pi, rel=0.05)
    assert sphere_like_skin(one) is one


def test_the_score_against_scipys_earth_movers_distance():
    ours, theirs = np.random.default_rng(0).dirichlet(np.ones(48), (2, 1, 3, 4))
    bins = np.arange(48)
    table = np.array(
        [
            [wasserstein_distance(bins, bins, a, b) for b in theirs.reshape(-1, 48)]
            for a in ours.reshape(-1, 48)
        ]
    )
    expected = (table.min(axis=0).sum() + table.min(axis=1).sum()) / 2
    assert map_scores(cumulative_maps(ours), cumulative_maps(theirs))[0, 0] == pytest.approx(
        expected, rel=1e-5
    )


def test_pose_matters_far_less_than_shape(surface_of):
    method, mesh = create_method("pwksm"), surface_of("1zaa").mesh
    blob, moved, other = map(method.describe, (mesh, mesh.moved(*random_motion(0)), surface_of("1sp1").mesh))
    [[same, different]] = method.compare([blob], [moved, other])
    assert same < different / 3
    assert method.compare([other], [blob])[0, 0] == pytest.approx(different)
