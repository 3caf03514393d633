from hypothesis import given
from hypothesis import strategies as st

from surfdom.datatypes.residues import ResidueRange


@given(st.integers(-999, 9999), st.integers(-999, 9999), st.sampled_from(["", "A"]))
def test_residue_ranges_parse(start, end, code):
    assert ResidueRange.parse(f"{start}{code}-{end}") == ResidueRange(f"{start}{code}", str(end))
