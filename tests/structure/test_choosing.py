import numpy as np
import pytest
from structures import LINES, as_mmcif, atom_lines, cleaned, number, put, shifted, text_of

from surfdom.errors import StructureError
from surfdom.structure.polymer import protein_chains
from surfdom.structure.read import parse_entry

OTHER = [shifted(line, 40) for line in atom_lines("1sp1")]


def with_id(lines, chain, segment=""):
    return [put(put(line, 21, chain), 72, f"{segment:4}") for line in lines]


@pytest.mark.parametrize(
    ("lines", "names"),
    [
        ([*with_id(LINES, "P", "PROA"), *with_id(OTHER, "P", "PROB")], ["PROA", "PROB"]),
        ([*with_id(LINES, " "), "TER", *with_id(OTHER, " ")], ["A", "B"]),
        ([*LINES, "END", *OTHER], ["B", "L"]),
        ([*LINES, "END", *(put(x, 22, f"{number(x) + 33:4}") for x in with_id(OTHER, "B"))], ["B", "B-2"]),
    ],
)
def test_molecules_are_told_apart(lines, names):
    assert protein_chains(parse_entry(text_of(lines).encode())) == names
    assert [len(cleaned(lines, chain)[0].sequence) for chain in (*names, ",".join(names), "all")] == [
        28,
        29,
        57,
        57,
    ]


def test_ter_at_a_gap_leaves_one_chain():
    lines = with_id(LINES, " ")
    assert cleaned([*(x for x in lines if number(x) < 44), "TER", *(x for x in lines if number(x) > 47)])[
        1
    ].gaps == ["43..48"]


def test_several_ranges_of_one_chain_or_of_two():
    chain, changes = cleaned(LINES, residues="50-52,35-37_36-38")
    assert (chain.residue_labels, changes.gaps) == (("35", "36", "37", "38", "50", "51", "52"), ["38..50"])
    chain = cleaned([*LINES, *OTHER], residues="B:35-36,40,L:1-2")[0]
    assert list(map("".join, zip(chain.residue_chains, chain.residue_labels, strict=True))) == [
        "B35",
        "B36",
        "B40",
        "L1",
        "L2",
    ]


def remarks(*shifts):
    lines = ["REMARK 350 BIOMOLECULE: 1", "REMARK 350 APPLY THE FOLLOWING TO CHAINS: B"]
    for at, (sign, shift) in enumerate(shifts, 1):
        for row, values in enumerate(np.c_[np.diag([sign, sign, 1]), [shift, 0, 0]], 1):
            lines.append(
                f"REMARK 350   BIOMT{row}{at:4}" + "{:10.6f}{:10.6f}{:10.6f}{:15.5f}".format(*values)
            )
    return lines


@pytest.mark.parametrize("convert", [str, as_mmcif])
def test_an_assembly_is_built_from_its_operators(convert):
    text = convert(text_of([*remarks((1, 0), (-1, 70)), *LINES, "TER", *OTHER]))
    chain, one = cleaned(text, assembly="1")[0], cleaned(LINES)[0].coordinates
    assert sorted(set(chain.residue_chains)) == ["B", "B-2"]
    assert chain.coordinates == pytest.approx(np.vstack([one, one * [-1, -1, 1] + [70, 0, 0]]))
    with pytest.raises(StructureError, match="no assembly 2; it has 1"):
        cleaned(text, assembly="2")


def test_a_product_of_operators_applies_the_last_first():
    text = as_mmcif(text_of([*remarks((1, 0), (-1, 70), (1, 200)), *LINES]))
    assert "1,2,3" in text
    chain, one = cleaned(text.replace("1,2,3", "(2)(1,3)"), assembly="1")[0], cleaned(LINES)[0].coordinates
    assert chain.coordinates[:, 0] == pytest.approx(np.r_[70 - one[:, 0], 70 - (one[:, 0] + 200)])


def test_a_capsid_is_refused_before_it_is_built():
    with pytest.raises(StructureError, match="assembly 1 has 25,200 residues; the limit is 9,000"):
        cleaned([*remarks(*[(1, n) for n in range(900)]), *LINES], assembly="1")


@pytest.mark.parametrize("threshold", [70, 0.7])
@pytest.mark.parametrize("scale", [1, 100])
@pytest.mark.parametrize("convert", [str, as_mmcif])
def test_a_model_is_trimmed_and_an_experiment_never(threshold, scale, convert):
    lines = [put(x, 60, f"{scale * (0.69 if number(x) < 40 else 0.7):6.2f}") for x in LINES]
    for method, first in (("", "40"), ("THEORETICAL MODEL", "40"), ("X-RAY DIFFRACTION", "34")):
        text = convert(text_of([f"EXPDTA    {method}"] * bool(method) + lines))
        chain, changes = cleaned(text, min_plddt=threshold)
        assert (chain.residue_labels[0], changes.trimmed_residues) == (first, int(first) - 34)
