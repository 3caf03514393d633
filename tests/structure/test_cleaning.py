import gzip

import numpy as np
import pytest
from structures import (
    LINES,
    as_mmcif,
    cleaned,
    edited,
    moved_to,
    name,
    number,
    position,
    put,
    shifted,
    text_of,
)

from surfdom.errors import StructureError
from surfdom.structure.read import read_content

METHIONINE = next(number(line) for line in LINES if line[17:20] == "MET")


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
    "cr and no-break spaces": text_of(LINES).replace("\n", "\r").replace(" CA ", " CA\xa0"),
    "no element column": [line[:66] for line in LINES],
    "legacy columns": [put(line, 72, "1ZAA 123") for line in LINES],
    "blank chain": [put(line, 21, " ") for line in LINES],
    "negative numbers": [put(line, 22, f"{number(line) - 50:4}") for line in LINES],
    "insertion codes": edited([41, 42], lambda line: put(line, 22, f"  40{'AB'[number(line) - 41]}")),
    "modified residue": edited([METHIONINE], selenomethionine),
    "minor conformer first": edited([45], conformers),
    "two residue types": edited([45], two_types),
    "water": [*LINES, WATER],
    "a header and no END": "HEADER    A MODEL\n" + "\n".join(LINES) + "\n",
    "waters past 9999": [*LINES, *(put(put(WATER, 6, "*****"), 17, f"TIP3W{n}") for n in ("271a", "A00B"))],
    "hybrid-36 residues": [put(line, 22, f"A0{number(line)}") for line in LINES],
    "a second frame": [*LINES, "END", *(shifted(line, 3) for line in LINES)],
    "TER at a peptide bond": [
        x
        for line in LINES
        for x in ["TER"] * ((number(line), name(line)) == (45, "N")) + [put(line, 21, " ")]
    ],
    "states as HETATM": [put(put(x, 0, "HETATM"), 17, "HSE") if x[17:20] == "HIS" else x for x in LINES],
    "names of four letters": edited(
        [34, 45, 61], lambda x: put(x, 17, ("N" if number(x) < 61 else "C") + x[17:20])
    ),
    "an unknown name": edited([45], lambda line: put(line, 17, "QQQ")),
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
        (edited([61], lambda line: shifted(line, 700)), None, None, "corner to corner"),
        ([moved_to(line, np.divide(position(line), 10)) for line in LINES], None, None, "are in nm"),
        (
            edited([45], lambda x: shifted(x, 30) if name(x) == "CB" else x),
            None,
            None,
            "torn from their residue",
        ),
        (edited([45, 46], lambda line: shifted(line, 30)), None, None, "periodic box"),
        (
            [*LINES, *(put(shifted(x, 1.1), 22, f"{number(x) + 100:4}") for x in LINES)],
            None,
            None,
            "laid on each",
        ),
    ],
    ids=range(16),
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


@pytest.mark.parametrize(("atom", "gone"), [("CE", {"CE"}), ("CG", {"CG", "SD", "CE"})])
def test_a_side_chain_atom_that_strays_a_little_is_left_to_be_rebuilt(atom, gone):
    chain, record = cleaned(edited([METHIONINE], lambda x: shifted(x, 5) if name(x) == atom else x))
    [listed] = record.misplaced_atoms
    assert set(listed.split(": ")[1].split()) == gone
    assert len(chain.atom_names) == len(cleaned(LINES)[0].atom_names) - len(gone)
