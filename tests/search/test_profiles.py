from types import SimpleNamespace

import numpy as np
import pytest
from structures import demo_file

from surfdom.api import SurfdomError, compare, search
from surfdom.index.building import build_index
from surfdom.methods.fit import Fit
from surfdom.methods.iterating import iterated


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("profiles") / "ix"
    entries = ("1ext", "2hey", "1d4v", "1jma", "3alq", "1adz", "1crj", "1zfd")
    build_index([str(demo_file(entry)) for entry in entries], folder, None, {})
    return folder


def test_a_query_without_a_confident_hit_gets_the_plain_answer(index):
    plain, again = (search(demo_file("1adz"), [index], iterations=count).table for count in (1, 3))
    assert (plain["e_value"] < 0.05).sum() == 1  # itself
    assert again.equals(plain)


def test_a_profile_makes_no_hit_worse_and_keeps_strangers_out(index):
    plain, again = (
        search(demo_file("1ext"), [index], method).table.set_index("target")
        for method in ("fit", "fit-profile")
    )
    assert (again["dissimilarity"] <= plain["dissimilarity"][again.index]).all()
    assert (plain["e_value"] < 0.05).sum() == 5
    assert again["p_value"].is_monotonic_increasing
    assert again.loc[[str(demo_file(entry)) for entry in ("1adz", "1crj", "1zfd")], "e_value"].min() > 0.05


def test_a_profile_finds_what_the_query_misses(tmp_path):
    """One of the fingers is too unlike the query to be sure of, but is like the others."""
    fingers = [demo_file(entry) for entry in ("1ard", "1paa", "1sp1", "1zaa", "1znf", "2drp", "3znf")]
    strangers = [f"{demo_file('1hj8')}:A:{start}-{start + 40}" for start in range(20, 200, 9)]
    build_index([*map(str, fingers), *strangers], tmp_path, None, {})
    plain, again = (search(demo_file("1zfd"), [tmp_path], iterations=count).table for count in (1, 3))
    assert (again["e_value"] < 0.05).sum() > (plain["e_value"] < 0.05).sum()
    assert set(again["target"][:7]) == set(map(str, fingers))


def test_a_relative_of_a_member_is_no_surer_than_the_member(surface_of):
    """The member is a whole chain, whose other domain must not bring its own relatives."""
    fit = Fit("shape", 0, {})
    query = fit.as_query(fit.describe(surface_of("1emd", "1-145").mesh))
    member, relative, other = (
        fit.as_target(fit.describe(surface_of("1mld", residues).mesh))
        for residues in (None, "1-144", "146-313")
    )
    found = fit.match(query, member)
    profile = fit.as_profile(query, [(member, found)])
    assert found.p_value <= fit.match(profile, relative).p_value < 2 * found.p_value
    assert fit.match(profile, other).p_value > 1e-3


def test_the_rounds_by_hand():
    """A finds 0, its profile finds 1, and the next profile nothing new."""
    p_values = {"A": [1e-6, 0.2, 0.5], "A+1": [1e-30, 1e-4, 0.9], "A+2": [1e-40, 1e-20, 0.3], "B": [0.5] * 3}
    method = SimpleNamespace(as_target=str, as_profile=lambda query, hits: f"{query}+{len(list(hits))}")
    asked = []

    def search_all(_, queries, known):
        asked.extend(queries)
        return [
            {at: np.r_[p, p, np.zeros(15)] for at, p in enumerate(p_values[query]) if at not in left_out}
            for query, left_out in zip(queries, known, strict=True)
        ]

    found = iterated(method, ["A", "B"], [{}] * 3, search_all, 10)
    assert asked == ["A", "B", "A+1", "A+2"]
    assert [[rows[at][1] for at in range(3)] for rows in found] == [[1e-6, 1e-4, 0.3], [0.5] * 3]


def test_what_cannot_be_iterated(index, surface_of):
    for options, cause in (
        ({"iterations": 0}, "from 1 to 10"),
        ({"iterations": 2, "method": "volume"}, "no poses"),
    ):
        with pytest.raises(SurfdomError, match=cause):
            search(demo_file("1ext"), [index], **options)
    with pytest.raises(SurfdomError, match="whole collection"):
        compare(surface_of("1ext").mesh, surface_of("1ext").mesh, "fit-profile")
