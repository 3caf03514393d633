import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm
from shapes import lumpy, random_motion, sphere

from surfdom.api import compare, match
from surfdom.datatypes.mesh import Mesh
from surfdom.formats import meshlab
from surfdom.methods.field import Grid
from surfdom.methods.fit import interior, scan
from surfdom.methods.fit.description import Query, Solid
from surfdom.methods.fit.grids import sample
from surfdom.methods.fit.judging import LEVELS, Judge
from surfdom.methods.fit.packing import packed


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
    turn, centre = scan.best_placements(rewards[None], centres, np.insert(offsets, 0, 0, axis=1), rows, 1)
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


def test_odd_sizes_are_matched_but_get_no_p_value(surface_of):
    tiny, huge, usual = lumpy(1, 4.5), lumpy(2, 60), surface_of("1crj").mesh
    for query, target in (
        (tiny, usual),
        (usual, huge),
        (huge, tiny),
        (surface_of("1crj", "60-75").mesh, usual),
    ):
        found = match(query, target)
        assert np.isnan(found.p_value)
        assert 0 < found.dissimilarity <= 1


def test_the_ranking_follows_the_p_values(surface_of):
    query = surface_of("1crj").mesh
    found = [
        match(query, surface_of(entry).mesh) for entry in ("1crj", "1lfm", "1m60", "1emd", "1hj8", "1ext")
    ]
    assert (
        np.argsort([m.p_value for m in found]).tolist()
        == np.argsort([m.dissimilarity for m in found]).tolist()
    )
    assert found[0].dissimilarity < found[1].dissimilarity < 0.5 < found[3].dissimilarity


def test_opposite_potentials_match_worse(surface_of):
    mesh = surface_of("1ext").mesh
    query, opposite = (Mesh(mesh.vertices, mesh.faces, sign * mesh.vertices[:, 0] / 3) for sign in (1, -1))
    same, other = (match(query, target, "electro") for target in (query, opposite))
    assert (same.potential_similarity, other.potential_similarity) == pytest.approx((1, -1), abs=0.05)
    assert 100 * same.p_value < other.p_value
    assert compare(query, query) == compare(query, opposite)


def test_the_network_finds_helices_and_strands_from_the_surface_alone(surface_of):
    """Cytochrome c has a helix at each end and no sheet. Trypsin is mostly strands, but ends in a helix."""
    for entry, helical in (("1crj", [*range(4, 13), *range(89, 101)]), ("1hj8", range(236, 244))):
        chain, solid = surface_of(entry).chain, Solid.of(packed(surface_of(entry).mesh))
        places = solid.voxels(chain.alpha_carbons) / 2
        density, helix, strand = (sample(solid.backbone[..., channel], places) for channel in range(3))
        in_helix = np.isin(chain.residue_labels[: len(places)], list(map(str, helical)))
        assert density.mean() > 0.3 + solid.backbone[solid.field[::2, ::2, ::2] < 0, 0].mean()
        assert helix[in_helix].mean() > 2 * helix[~in_helix].mean()
        assert strand[in_helix].mean() < strand[~in_helix].mean()


@settings(max_examples=10, deadline=None)
@given(st.integers(0, 1000))
def test_directions_turn_with_the_pose(seed):
    def channels(x, y, z):
        return np.array(
            [0, 0, 0, 2 * x * y, 2 * x * z, 2 * y * z, x * x - y * y, (2 * z * z - x * x - y * y) / 3**0.5]
        )

    rotation, direction = random_motion(seed)[0], np.random.default_rng(seed).normal(size=3)
    grid = np.zeros((6, 6, 6, 8), np.float32) + channels(*rotation @ direction).astype(np.float32)
    grid[..., 0] = np.arange(6)[:, None, None]
    pose, point = np.c_[rotation, [5, 5, 5]].astype(np.float32), np.array([[1], [0], [0]], np.float32)
    expected = np.r_[(5 + rotation[0, 0]) / 2, channels(*direction)[1:]]
    assert interior.seen(grid, point, pose)[0] == pytest.approx(expected, abs=1e-4)


def test_a_judge_by_hand():
    """The score is twice the evidence; by chance it has a mean of 1, a spread of 0.5 and a normal body."""
    parts = {
        "weights": [2.0],
        "least": [0, 0],
        "most": [1, 1],
        "hidden": np.zeros((3, 1)),
        "output": [[0, 0], [1, np.log(0.5)]],
    }
    parts |= {"quantiles": norm.isf(LEVELS), "tail_scale": 0.4, "smallest": 0.2, "potential": [0.75, 0, 0, 0]}
    judge, traits = Judge(**{name: np.array(value) for name, value in parts.items()}), np.array([0.5, 0.5])
    for z, p in ((0, 0.5), (norm.isf(0.02), 0.02), (norm.isf(0.01) + 0.8, 0.01 * np.exp(-2))):
        assert np.exp(judge.log_p(np.array([(1 + 0.5 * z) / 2]), traits)) == pytest.approx(p, rel=0.01)
    assert np.exp(judge.with_potential(norm.logsf(1), np.array(2), traits)) == pytest.approx(
        norm.sf(2.5 / 1.25)
    )
    assert [judge.knows([query], [target]) for query, target in ((0.5, 0.5), (0.1, 0.5), (0.5, 1.1))] == [
        True,
        False,
        False,
    ]


def test_the_centre_of_two_lobes_lies_in_one_of_them():
    lobes = [sphere(9, centre=(x, 0, 0)) for x in (-35, 35)]
    faces = np.vstack([lobes[0].faces, lobes[1].faces + len(lobes[0].vertices)])
    query = Query.of(Solid.of(packed(Mesh(np.vstack([lobe.vertices for lobe in lobes]), faces))))
    assert abs(query.solid.places(query.centre)[0]) == pytest.approx(35, abs=5)


@pytest.mark.parametrize("own", range(4))
def test_among_repeats_a_domain_finds_its_own(surface_of, own):
    fingers = [surface_of(entry).mesh for entry in ("1zaa", "1sp1", "2drp", "1paa")]
    placed = [mesh.vertices - mesh.vertices.mean(axis=0) + [45 * at, 0, 0] for at, mesh in enumerate(fingers)]
    starts = np.cumsum([0, *map(len, placed)])
    row = Mesh(
        np.vstack(placed), np.vstack([mesh.faces + at for mesh, at in zip(fingers, starts, strict=False)])
    )
    found = match(fingers[own], row)
    assert fingers[own].moved(found.rotation, found.translation).vertices == pytest.approx(
        placed[own], abs=0.5
    )
