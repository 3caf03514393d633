import pytest
from hypothesis import given
from hypothesis import strategies as st

from surfdom.api import SurfdomError, prepare
from surfdom.catalog.user_tables import read_user_rows
from surfdom.errors import ProgramError
from surfdom.evaluation.matrices import read_matrix
from surfdom.system.files import file_name
from surfdom.system.programs import Program

TEXT = st.text(st.characters(categories=["L", "N", "P", "S"], include_characters=" '=+-@"), min_size=1)


@given(TEXT, TEXT)
def test_file_names_are_harmless_and_distinct(one, other):
    assert set(file_name(one)).isdisjoint("/. '")
    assert (file_name(one) == file_name(other)) == (one == other)


def test_a_program_is_stopped_at_its_time_limit(tmp_path):
    with pytest.raises(ProgramError, match="did not finish"):
        Program("sleep", "").run(["30"], tmp_path, 0.1)


@pytest.mark.parametrize("mark", ["\n", "\r", "\f"])
@pytest.mark.parametrize("read", [prepare, read_user_rows, lambda path: read_matrix(path, [1], [0])])
def test_a_flood_of_line_breaks_is_refused(tmp_path, mark, read):
    (tmp_path / "flood").write_text(mark * 5_000_001)
    with pytest.raises(SurfdomError, match="flood: more than the limit of 5,000,000 lines"):
        read(tmp_path / "flood")
