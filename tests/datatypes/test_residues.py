from hypothesis import given
from hypothesis import strategies as st

from surfdom.datatypes.residues import ResidueRange, parse_ranges


@given(st.integers(-999, 9999), st.integers(-999, 9999), st.sampled_from(["", "A"]))
def test_residue_ranges_parse(start, end, code):
    assert parse_ranges(f"{start}{code}-{end},B:{end}") == [
        ResidueRange(f"{start}{code}", str(end)),
        ResidueRange(str(end), str(end), "B"),
    ]
