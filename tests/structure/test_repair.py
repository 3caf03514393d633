import numpy as np
import pytest
from scipy.spatial.distance import cdist
from structures import LINES, atom_lines, cleaned, edited, moved_to, name, number, position, put

from surfdom.errors import StructureError
from surfdom.structure.repair import repair

METHIONINE = next(number(line) for line in LINES if line[17:20] == "MET")


def test_repair_is_repeatable_and_moves_nothing_else():
    chain, _ = cleaned(edited([METHIONINE], lambda line: None if name(line) in ("CG", "SD", "CE") else line))
    first, second = repair(chain, 0.3), repair(chain, 0.3)
    assert first.pdb_text() == second.pdb_text()
    assert first.atom_names.tolist() == cleaned(LINES)[0].atom_names.tolist()
    assert set(map(tuple, chain.coordinates)) < set(map(tuple, first.coordinates))
    sulfur = np.flatnonzero(first.atom_names == "SD")[0]
    assert np.linalg.norm(first.coordinates[sulfur] - first.coordinates[sulfur - 1]) == pytest.approx(
        1.8, abs=0.2
    )
    stumps, _ = cleaned([line for line in LINES if name(line) in ("N", "CA", "C", "O", "CB")])
    with pytest.raises(StructureError, match="of the heavy atoms are missing"):
        repair(stumps, 0.3)


def test_side_chains_come_back_near_their_place_and_clash_with_nothing():
    lines = atom_lines("1hj8")
    whole = cleaned(lines)[0]
    stumps = cleaned([x for x in lines if number(x) % 4 or name(x) in ("N", "CA", "C", "O", "CB")])[0]
    rebuilt = repair(stumps, 0.3)
    errors = np.linalg.norm(rebuilt.coordinates - repair(whole, 0.3).coordinates, axis=1)
    assert np.count_nonzero(errors) > 100
    assert np.median(errors[errors > 0]) < 0.7
    apart = np.abs(rebuilt.atom_residues[errors > 0, None] - rebuilt.atom_residues) > 1
    is_sulfur = rebuilt.atom_names[errors > 0] == "SG"
    assert (
        cdist(rebuilt.coordinates[errors > 0], rebuilt.coordinates)[apart & ~is_sulfur[:, None]].min() > 2.2
    )


@pytest.mark.parametrize("atom", ["N", "CA", "C", "O", "CB", "CG"])
@pytest.mark.parametrize("sign", [1, -1])
def test_one_atom_is_put_back_in_either_hand(atom, sign):
    lines = [moved_to(line, np.multiply(position(line), sign)) for line in LINES]
    lines = [put(x, 17, "MED") if number(x) == METHIONINE and sign < 0 else x for x in lines]
    lacking = cleaned([line for line in lines if (number(line), name(line)) != (METHIONINE, atom)])[0]
    assert np.abs(repair(lacking, 0.3).coordinates - cleaned(lines)[0].coordinates).max() < 0.45


@pytest.mark.parametrize(("place", "occupancy"), [((0, 0, 0), 1), ((9999.999,) * 3, 1), ((70, 1, 2), 0)])
def test_a_placeholder_is_rebuilt(place, occupancy):
    lines = edited(
        [METHIONINE], lambda x: put(moved_to(x, place), 54, f"{occupancy:6.2f}") if name(x) == "CE" else x
    )
    chain, changes = cleaned(lines)
    assert changes.misplaced_atoms == [f"MET{METHIONINE}: CE"]
    assert np.abs(repair(chain, 0.3).coordinates - cleaned(LINES)[0].coordinates).max() < 3
