"""Damage of any kind gets a message or a result from each parser of ours, and never a traceback."""

import os
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from meshfiles import WRITERS
from shapes import lumpy
from structures import LINES, as_mmcif, cleaned, hetero, text_of

from surfdom.catalog.user_tables import read_user_rows
from surfdom.errors import SurfdomError
from surfdom.evaluation.matrices import read_matrix
from surfdom.structure.repair import repair
from surfdom.surface.accepting import read_surface

HEADER = [
    "EXPDTA    THEORETICAL MODEL",
    "REMARK 350 BIOMOLECULE: 1",
    "REMARK 350 APPLY THE FOLLOWING TO CHAINS: B",
    *(
        f"REMARK 350   BIOMT{n + 1}   1" + "".join(f"{value:10.6f}" for value in np.eye(3, 4)[n])
        for n in range(3)
    ),
]
PDB = text_of([*HEADER, *LINES[:60], hetero("ZN", "ZN", 9, (1, 2, 3), element="ZN")])
JUNK = [
    b"",
    b"\n",
    b" ",
    b"\t",
    b"-",
    b"9" * 20,
    b"nan",
    b"inf",
    b"1e99",
    b"0",
    b"\0",
    b"\xff",
    b'"',
    b"'",
    b";",
]
JUNK += [b"\nTER\n", b"\nEND\n", b"\nloop_\n", b"\nMODEL\n", b"HETATM", b"#", b",", b"(", b"0.000", b"?"]
EDITS = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.sampled_from([0, 1, 1, 3, 8, 81, 10**6]),
        st.sampled_from(JUNK) | st.binary(max_size=3),
        st.booleans(),
    ),
    min_size=1,
    max_size=4,
)
fuzzing = settings(max_examples=int(os.environ.get("SURFDOM_FUZZ_EXAMPLES", 60)))


def damaged(content, edits):
    for place, length, junk, keeps_columns in edits:
        at = int(place**2 * len(content))  # headers get more than their share
        content = content[:at] + junk + content[at + (len(junk) if keeps_columns else length) :]
    return content


@pytest.mark.parametrize("convert", [str, as_mmcif])
@fuzzing
@given(EDITS, st.sampled_from([None, "1"]))
def test_structures(convert, edits, assembly):
    text = damaged(convert(PDB).encode(), edits).decode(errors="replace")
    with suppress(SurfdomError):
        chain = repair(cleaned(text, "all", None, assembly, keep_metals=True)[0], 0.3)
        assert np.isfinite(chain.coordinates).all()


@pytest.mark.parametrize("name", WRITERS)
@fuzzing
@given(EDITS)
def test_meshes(tmp_path, name, edits):
    WRITERS[name](tmp_path / name, lumpy(points=40))
    (tmp_path / name).write_bytes(damaged((tmp_path / name).read_bytes(), edits))
    with suppress(SurfdomError):
        assert read_surface(tmp_path / name).volume > 0


@fuzzing
@given(EDITS)
def test_tables_and_matrices(tmp_path, edits):
    table = (
        b"pdb_id,chain,label,ranges,assembly,start,end,resolution\n1abc,A,x,5-9,1,5,9,2.0\n2abc,B,y,,,,,\n"
    )
    (tmp_path / "t").write_bytes(damaged(table, edits))
    (tmp_path / "m").write_bytes(damaged(b"query\t0\t1\t2\n1\t0.5\t0.25\t1e3\n2\t7\t8\t9\n", edits))
    with suppress(SurfdomError):
        assert len(read_user_rows(tmp_path / "t"))
    with suppress(SurfdomError):
        assert read_matrix(tmp_path / "m", [1, 2], [0, 1, 2]).shape == (2, 3)
