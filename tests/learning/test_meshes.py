import numpy as np
import pytest
from scipy.spatial import KDTree
from shapes import sphere

from surfdom.datatypes.mesh import Mesh
from surfdom.learning.features import feature_names, item_arrays, principal_curvatures
from surfdom.learning.remeshing import remeshed
from surfdom.surface.topology import directed_edges, is_closed_manifold


@pytest.mark.parametrize("budget", [100, 500, 3000])
def test_a_remeshed_surface_is_even_closed_and_true(surface_of, budget):
    full = surface_of("1ext").mesh
    light = remeshed(full, budget)
    here, there = directed_edges(light)
    edges = np.linalg.norm(light.vertices[here] - light.vertices[there], axis=1)
    assert 0.9 * budget < len(light.vertices) <= budget
    assert is_closed_manifold(light)
    assert light.volume == pytest.approx(full.volume, rel=0.01)
    assert edges.std() / edges.mean() < 0.3
    assert KDTree(full.vertices).query(light.vertices)[0].mean() < 0.2 * edges.mean()


def test_the_curvature_of_a_sphere():
    larger, smaller = principal_curvatures(remeshed(sphere(10, points=20_000), 1000))
    assert np.quantile((larger + smaller) / 2, [0.05, 0.5, 0.95]) == pytest.approx(0.1, abs=0.01)
    assert np.median(larger - smaller) < 0.02


def test_the_curvature_of_a_saddle():
    x, y = np.mgrid[-5:5:21j, -5:5:21j].reshape(2, -1)
    corner = np.arange(21 * 21).reshape(21, 21)[:-1, :-1].ravel()[:, None]
    faces = np.vstack([corner + np.array([0, 21, 22]), corner + np.array([0, 22, 1])])
    larger, smaller = principal_curvatures(Mesh(np.c_[x, y, y**2 / 40 - x**2 / 20], faces))
    assert (larger[220], smaller[220]) == pytest.approx((1 / 10, -1 / 20), rel=0.02)


def test_each_vertex_has_the_chemistry_beneath_it(surface_of):
    prepared = surface_of("1zaa")
    full = Mesh(prepared.mesh.vertices, prepared.mesh.faces, prepared.mesh.vertices[:, 0])
    arrays, chain = item_arrays(remeshed(full, 3000), full, prepared.chain), prepared.chain
    features = dict(zip(feature_names(True), arrays["features"].T, strict=True))
    assert features["potential"] == pytest.approx(arrays["vertices"][:, 0], abs=0.6)
    assert np.median(features["shape_index"][features["mean_curvature"] > 0.4]) > 0.6
    for atom, residue, expected in (
        ("NZ", "LYS", [-3.9, 1, 0]),
        ("OXT", "", [None, 0, 1]),
        ("CZ", "PHE", [2.8, 0, 0]),
    ):
        is_it = (chain.atom_names == atom) & np.char.startswith(
            np.array(chain.residue_names)[chain.atom_residues], residue
        )
        distances, nearest = KDTree(arrays["vertices"]).query(chain.coordinates[is_it])
        vertex = nearest[distances.argmin()]
        assert arrays["residue_names"][arrays["residues"][vertex]].startswith(residue)
        assert [features[name][vertex] for name in ("donor", "acceptor")] == expected[1:]
        assert expected[0] in (None, round(float(features["hydropathy"][vertex]), 1))
