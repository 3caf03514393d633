import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shapes import lumpy, random_motion, sphere

from surfdom.api import compare, match
from surfdom.datatypes.mesh import Mesh
from surfdom.formats import meshlab
from surfdom.methods.field import Grid
from surfdom.methods.fit import scan
from surfdom.methods.fit.null_model import NullModel


def test_the_distance_field_of_a_sphere():
    ball = sphere(9.3, centre=(100, -40, 7))
    grid = Grid.around(ball)
    exact = np.linalg.norm(np.moveaxis(np.indices(grid.shape), 0, -1) - grid.anchor, axis=-1) - 9.3
    errors = grid.signed_distances(ball) - exact
    assert grid.centroid == pytest.approx([100, -40, 7], abs=0.01)
    assert np.abs(errors[np.abs(exact) < 0.3]).mean() < 0.06
    assert np.abs(errors).max() < 0.7


def test_the_vector_scan_finds_what_plain_sums_do():
    rng = np.random.default_rng(0)
    rewards, centres = rng.integers(0, 32, (20, 21, 22), np.uint8), rng.integers(0, 20, (150, 3))
    points, rotations = rng.uniform(-5, 5, (64, 3)), scan.spread_rotations(40)
    offsets, rows = scan.snapped_offsets(points, rotations, 1)
    assert np.linalg.norm(offsets[rows] - points @ rotations.swapaxes(1, 2), axis=-1).max() <= 5**0.5 / 2
    sums = np.pad(rewards, 12)[tuple(np.moveaxis(centres + 12 + offsets[rows][:, :, None], -1, 0))].sum(
        axis=1
    )
    turn, centre = scan.best_placements(rewards, centres, offsets, rows, 1)
    assert sums[turn, centre] == sums.max()


@pytest.mark.parametrize("residues", ["1-145", "147-312"])
def test_a_domain_is_put_back_into_its_chain(surface_of, residues):
    domain, motion = surface_of("1emd", residues), random_motion(1)
    found = match(domain.mesh.moved(*motion), surface_of("1emd").mesh)
    back = domain.chain.moved(*motion).moved(found.rotation, found.translation)
    assert np.linalg.norm(back.alpha_carbons - domain.chain.alpha_carbons, axis=1).max() < 0.5
    assert 0.6 < found.matched_share < 0.95
    assert found.p_value < 1e-6


def test_a_relative_is_significant_and_a_stranger_is_not(surface_of):
    query = surface_of("1emd", "1-145").mesh
    assert match(query, surface_of("1mld").mesh).p_value < 0.001
    assert match(query, surface_of("1hj8").mesh).p_value > 0.01


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_pose_does_not_matter(surface_of, seed):
    query, target = surface_of("1zaa").mesh, surface_of("1sp1").mesh
    moved = compare(query.moved(*random_motion(seed)), target.moved(*random_motion(seed + 1)))
    assert moved == pytest.approx(compare(query, target), abs=0.01)


def test_a_coarse_copy_matches_and_a_mirror_image_does_not(surface_of):
    mesh = surface_of("1ext").mesh
    assert match(meshlab.decimate(mesh, 3000), mesh).matched_share > 0.97
    assert match(Mesh(-mesh.vertices, mesh.faces), mesh).matched_share < 0.8


def test_odd_sizes_are_matched_too():
    tiny, huge = lumpy(1, 4.5), lumpy(2, 45)
    assert 0 < compare(tiny, huge) < compare(huge, tiny) <= 1


def test_opposite_potentials_match_worse():
    blob = lumpy()
    query, opposite = (Mesh(blob.vertices, blob.faces, sign * blob.vertices[:, 0] / 3) for sign in (1, -1))
    assert compare(query, query, track="electro") + 0.1 < compare(query, opposite, track="electro")
    assert compare(query, query) == compare(query, opposite)


def test_the_null_model_recovers_a_known_distribution():
    rng = np.random.default_rng(0)
    queries, targets = rng.uniform(-1, 1, (2, 20_000, 3))
    model = NullModel.fitted(
        np.exp(0.05 * rng.gumbel(size=20_000) - 1.5 - queries @ [0.3, 1, 0]), queries, targets
    )
    for p in (0.5, 0.01, 0.001):
        agreement = np.exp(-0.05 * np.log(-np.log(1 - p)) - 1.5 - 0.3 * 0.5 + 0.2)
        assert model.p_value(agreement, np.array([0.5, -0.2, 0]), np.full(3, 0.8)) == pytest.approx(
            p, rel=0.5
        )
