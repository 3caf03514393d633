import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from structures import as_mmcif, atom_lines, name, number, position, put, shifted, text_of

from surfdom.datatypes.residues import ResidueRange
from surfdom.errors import StructureError
from surfdom.structure.clean import clean
from surfdom.structure.read import parse_entry, read_content
from surfdom.structure.repair import repair

LINES = atom_lines()
METHIONINE = next(number(line) for line in LINES if line[17:20] == "MET")


def cleaned(content, chain=None, residues=None):
    text = content if isinstance(content, str) else text_of(content)
    return clean(parse_entry(text.encode()), chain, residues and ResidueRange.parse(residues), 0.3)[1:]


def edited(residues, change):
    """Replace each atom of those residues by what `change` gives: a line, several, or None."""
    result = [change(line) if number(line) in residues else line for line in LINES]
    return [line for item in result if item for line in ([item] if isinstance(item, str) else item)]


def selenomethionine(line):
    line = put(put(line, 0, "HETATM"), 17, "MSE")
    return put(put(line, 12, "SE  "), 76, "SE") if name(line) == "SD" else line


def conformers(line):
    return [put(put(shifted(line, 0.7), 16, "A"), 54, "  0.30"), put(put(line, 16, "B"), 54, "  0.70")]


def two_types(line):
    minor = [put(put(shifted(line, 0.2), 16, "AGLY"), 54, "  0.40")] * (name(line) in ("N", "CA", "C", "O"))
    return [*minor, put(put(line, 16, "B"), 54, "  0.60")]


WATER = put(put(put(shifted(LINES[0], 9), 0, "HETATM"), 12, " O   HOH"), 22, " 301")
SAME_ATOMS = {
    "crlf": text_of(LINES).replace("\n", "\r\n"),
    "no element column": [line[:66] for line in LINES],
    "legacy columns": [put(line, 72, "1ZAA 123") for line in LINES],
    "blank chain": [put(line, 21, " ") for line in LINES],
    "negative numbers": [put(line, 22, f"{number(line) - 50:4}") for line in LINES],
    "insertion codes": edited([41, 42], lambda line: put(line, 22, f"  40{'AB'[number(line) - 41]}")),
    "modified residue": edited([METHIONINE], selenomethionine),
    "minor conformer first": edited([45], conformers),
    "two residue types": edited([45], two_types),
    "water": [*LINES, WATER],
    "second model": [
        "MODEL        1",
        *LINES,
        "ENDMDL",
        "MODEL        2",
        *(shifted(x, 3) for x in LINES),
        "ENDMDL",
    ],
}


@pytest.mark.parametrize("case", SAME_ATOMS)
def test_untidy_files_give_the_same_atoms(case):
    chain, _ = cleaned(SAME_ATOMS[case])
    assert chain.pdb_text() == cleaned(LINES)[0].pdb_text()
    assert sorted(chain.coordinates.tolist()) == sorted(map(position, LINES))


@pytest.mark.parametrize(
    "case", ["insertion codes", "modified residue", "minor conformer first", "second model"]
)
def test_mmcif_gives_what_the_pdb_format_does(case):
    (ours, our_changes), (theirs, their_changes) = (
        cleaned(as_mmcif(text_of(SAME_ATOMS[case]))),
        cleaned(SAME_ATOMS[case]),
    )
    assert (ours.pdb_text(), ours.residue_labels, our_changes) == (
        theirs.pdb_text(),
        theirs.residue_labels,
        their_changes,
    )


def test_chain_ids_may_be_long_and_keep_their_case():
    text = as_mmcif(text_of([*LINES, "TER", *(put(shifted(line, 40), 21, "b") for line in LINES)]))
    assert np.allclose(cleaned(text, "b")[0].coordinates - cleaned(text, "B")[0].coordinates, 40)
    assert len(cleaned(text.replace(" b 1\n", " bbb 1\n"), "bbb")[0].residue_names) == 28


def test_changes_are_recorded():
    assert cleaned(SAME_ATOMS["modified residue"])[1].converted_residues == [f"MSE{METHIONINE}>MET"]
    assert cleaned(SAME_ATOMS["minor conformer first"])[1].altloc_residues == 1
    assert cleaned(edited([44, 45], lambda line: None))[1].gaps == ["43..46"]
    unknown = edited(
        [44], lambda line: put(line, 17, "UNK") if name(line) in ("N", "CA", "C", "O", "CB") else None
    )
    assert cleaned(unknown)[1].converted_residues == ["UNK44>ALA"]
    first, second = (line for line in LINES if name(line) == "SG")
    zinc = put(put(put(shifted(first, 1.3), 0, "HETATM"), 12, "ZN    ZN"), 22, " 201")
    assert cleaned([*LINES, zinc])[1].metals_removed == ["ZN"]
    close = [put(line, 30, shifted(first, 1.3)[30:54]) if line == second else line for line in LINES]
    assert cleaned(close)[1].inferred_disulfides == [f"{number(first)}..{number(second)}"]


@pytest.mark.parametrize(
    ("content", "chain", "residues", "message"),
    [
        ([line for line in LINES if name(line) == "CA"], None, None, "CA trace"),
        ([put(line, 17, " DA") for line in LINES], "B", None, "no protein chain"),
        ([put(line, 17, "UNK") for line in LINES], None, None, "unknown type"),
        (LINES, "Z", None, "no chain Z; the protein chains are B"),
        ([*LINES, *(put(line, 21, "C") for line in LINES)], None, None, r"several protein chains \(B, C\)"),
        (text_of(LINES)[:5000], None, None, "cut short"),
        ("a shopping list\n", None, None, "no atoms"),
        (LINES, None, "134-161", "do not match the coordinates, which run from 34 to 61"),
        (LINES, None, "40-161", "do not match"),
        (LINES, None, "50-40", "do not match"),
        (edited([61], lambda line: shifted(line, 950)), None, None, "the limit is 900"),
    ],
    ids=range(11),
)
def test_bad_data_is_refused_with_its_cause(content, chain, residues, message):
    with pytest.raises(StructureError, match=message):
        cleaned(content, chain, residues)


@pytest.mark.parametrize(
    ("asked", "kept"), [("40-50", ("40", "50")), ("31-63", ("34", "61")), ("seq3-50", ("35", "50"))]
)
def test_ranges(asked, kept):
    names = ["GLY", *(line[17:20] for line in LINES if name(line) == "CA")]
    seqres = [f"SEQRES   1 B   29  {' '.join(names[at : at + 13])}" for at in (0, 13, 26)]
    labels = cleaned([*seqres, *LINES], residues=asked)[0].residue_labels
    assert (labels[0], labels[-1]) == kept


@given(st.booleans(), st.integers(0, 15_000), st.integers(0, 300), st.text(max_size=5))
def test_damage_never_crashes_the_reader(is_mmcif, start, length, junk):
    text = as_mmcif(text_of(LINES)) if is_mmcif else text_of(LINES)
    try:
        chain, _ = cleaned(text[:start] + junk + text[start + length :])
    except StructureError:
        return
    assert np.isfinite(chain.coordinates).all()


def test_repair_is_repeatable_and_moves_nothing_else():
    chain, _ = cleaned(edited([METHIONINE], lambda line: None if name(line) in ("CG", "SD", "CE") else line))
    first, second = repair(chain, 0.3, 60), repair(chain, 0.3, 60)
    assert first.pdb_text() == second.pdb_text()
    assert first.atom_names.tolist() == cleaned(LINES)[0].atom_names.tolist()
    assert set(map(tuple, chain.coordinates)) < set(map(tuple, first.coordinates))
    sulfur = np.flatnonzero(first.atom_names == "SD")[0]
    assert np.linalg.norm(first.coordinates[sulfur] - first.coordinates[sulfur - 1]) == pytest.approx(
        1.8, abs=0.2
    )
    stumps, _ = cleaned([line for line in LINES if name(line) in ("N", "CA", "C", "O", "CB")])
    with pytest.raises(StructureError, match="of the heavy atoms are missing"):
        repair(stumps, 0.3, 60)


@pytest.mark.slow
def test_the_corpus_as_mmcif_gives_the_same_atoms(shared):
    rows = [
        line.split("\t") for line in (shared / "corpus/expected_selection.tsv").read_text().splitlines()[1:]
    ]
    files = {(shared / f"corpus/structures/{entry}.pdb.gz", chain) for _, _, entry, chain in rows}
    files = sorted((file, chain) for file, chain in files if file.exists())
    assert len(files) > 100
    for file, chain in files:
        text = gzip.decompress(file.read_bytes()).decode()
        converted = as_mmcif(
            "\n".join(line[:72] if line[72:76].strip() else line for line in text.splitlines())
        )
        assert (
            cleaned(converted, chain)[0].pdb_text()
            == cleaned(read_content(file).decode(), chain)[0].pdb_text()
        ), file
