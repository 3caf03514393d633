"""What is kept of unusual chemistry, and what is said of the rest."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from structures import LINES, atom_of, cleaned, edited, hetero, moved_to, name, number, position, put

from surfdom.formats.pqr import read_pqr, write_pqr
from surfdom.structure.protonate import ProtonationSettings, protonate

# Arg, Lys and the N-terminus against Asp and the C-terminus. The histidines and cysteines are neutral.
PLAIN = sum({"ARG": 1, "LYS": 1, "ASP": -1, "GLU": -1}.get(x[17:20], 0) for x in LINES if name(x) == "CA")


def protonated(lines, *part, **settings):
    chain, changes = cleaned(lines, *part, **settings)
    return protonate(chain, ProtonationSettings(7.2, "PARSE"), 60), changes


def charges(chain):
    return np.round(np.bincount(chain.atom_residues, chain.charges), 3)


def as_cap(residue, new_name, names):
    return edited(
        [residue],
        lambda x: (
            put(put(put(x, 0, "HETATM"), 17, new_name), 12, f" {names[name(x)]:3}")
            if name(x) in names
            else None
        ),
    )


@pytest.mark.parametrize(
    ("lines", "end", "kept", "added"),
    [
        (as_cap(34, "ACE", {"C": "C", "O": "O", "CA": "CH3"}), 0, "ACE34", 3),
        (as_cap(61, "NH2", {"N": "N"}), -2, "NH261", 3),
        (as_cap(61, "NME", {"N": "N", "CA": "C"}), -2, "NME61", 3),
    ],
)
def test_a_cap_is_kept_and_its_end_is_neutral(lines, end, kept, added):
    chain, changes = protonated(lines)
    own = {"ARG": 1, "LYS": 1, "ASP": -1, "GLU": -1}.get(chain.residue_names[end], 0)
    assert (changes.kept_groups, changes.removed_atoms, len(chain.sequence)) == ([kept], [], 27)
    assert (charges(chain)[end], charges(chain)[-1], np.sum(~chain.is_amino_acid)) == (own, 0, added)
    assert np.sort(cdist(chain.coordinates, chain.coordinates), axis=1)[:, 1].min() > 0.9


def test_a_link_that_is_no_amino_acid_fills_its_place():
    lines = edited(
        [45],
        lambda x: (
            put(put(put(x, 0, "HETATM"), 17, "CRO"), 12, f" {name(x)[:2]}9".ljust(4))
            if len(name(x)) < 3
            else None
        ),
    )
    chain, changes = protonated(lines)
    assert (changes.kept_groups, changes.gaps, changes.dropped_residues) == (["CRO45"], [], [])
    assert cdist([atom_of(45, "CA")], chain.coordinates).min() == 0


def test_a_ring_has_no_ends():
    # The first residue's N is drawn to the last one's C, which is all that makes a ring.
    lines = [line for line in LINES if 35 <= number(line) <= 47 and name(line) != "OXT"]
    shift = atom_of(47, "C") + (atom_of(48, "N") - atom_of(47, "C")) * 1.1 - atom_of(35, "N")
    lines = [moved_to(x, position(x) + shift) if number(x) == 35 else x for x in lines]
    chain, changes = protonated(lines)
    assert changes.cyclic_chains == ["B"]
    assert {"OXT", "H2", "H3"}.isdisjoint(chain.atom_names)


def test_a_mirror_image_stays_one():
    names = {"PRO": "DPR", "PHE": "DPN", "THR": "DTH", "ILE": "DIL", "LYS": "DLY", "ARG": "DAR"}
    mirrored = [put(moved_to(x, np.negative(position(x))), 17, names.get(x[17:20], x[17:20])) for x in LINES]
    (ours, changes), (theirs, _) = protonated(mirrored), protonated(LINES)
    assert len(changes.d_residues) == 28 - theirs.sequence.count("G")
    assert (ours.sequence, round(ours.net_charge)) == (theirs.sequence, round(theirs.net_charge))
    on_carbon = np.isin(ours.atom_names, ["HA", "HB"])
    assert cdist(-ours.coordinates[on_carbon], theirs.coordinates).min(axis=1).max() < 0.1


def test_what_is_removed_is_listed_with_its_charge():
    serine = next(number(line) for line in LINES if name(line) == "OG")
    oxygen, out = atom_of(serine, "OG"), atom_of(serine, "OG") - atom_of(serine, "CB")
    centre, sides = oxygen + 1.1 * out, np.linalg.svd(out[None])[2][1:]
    tips = [centre + out / 3 + 1.4 * np.array([np.cos(turn), np.sin(turn)]) @ sides for turn in (0, 2.1, 4.2)]
    atoms = zip(("P", "O1P", "O2P", "O3P"), (centre, *tips), strict=True)
    phosphate = [hetero(atom, "SEP", serine, place) for atom, place in atoms]
    lines = edited([serine], lambda x: [put(x, 17, "SEP"), *phosphate * (name(x) == "OG")])
    ions = [hetero("CL", "CL", 300 + n, (50 + 5 * n, 0, 0), element="CL") for n in range(3)]
    changes = cleaned([*lines, *ions])[1]
    assert changes.removed_atoms == [f"SEP{serine}: P O1P O2P O3P (charge -2)", "3 x CL: CL (charge -1)"]
    assert changes.removed_charge == -5


def test_a_fingers_zinc_is_kept_with_two_thiolates(tmp_path):
    ligands = [line for line in LINES if name(line) == "SG" or (line[17:20], name(line)) == ("HIS", "NE2")]
    ligands = [x for x in ligands if np.sort(cdist([position(x)], list(map(position, ligands))))[0, 2] < 4.5]
    zinc = hetero("ZN", "ZN", 201, np.mean(list(map(position, ligands)), axis=0), element="ZN")
    chain, changes = protonated([*LINES, zinc], keep_metals=True)
    by_label = dict(zip(chain.residue_labels, charges(chain), strict=True))
    assert [by_label[str(number(line))] for line in ligands] == [-1, -1, 0, 0]
    assert (changes.metals_kept, changes.metals_removed, by_label["201"]) == (["ZN"], [], 2)
    assert round(chain.net_charge) == PLAIN + 2 - 2
    assert cdist(chain.coordinates[~chain.is_heavy], chain.coordinates[-1:]).min() > 2.2
    write_pqr(tmp_path / "a.pqr", chain)
    assert (len(read_pqr(tmp_path / "a.pqr").alpha_carbons), read_pqr(tmp_path / "a.pqr").is_ion.sum()) == (
        28,
        1,
    )


def test_each_chain_of_a_complex_has_its_own_ends(tmp_path):
    chain, _ = protonated(
        [*LINES, *(put(moved_to(x, np.add(position(x), 30)), 21, "C") for x in LINES)], "all"
    )
    assert (round(chain.net_charge), np.sum(chain.atom_names == "OXT")) == (
        2 * round(protonated(LINES)[0].net_charge),
        2,
    )
    write_pqr(tmp_path / "a.pqr", chain)
    assert read_pqr(tmp_path / "a.pqr").residue_chains == ("B",) * 28 + ("C",) * 28
