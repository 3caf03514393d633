import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from surfdom.formats.tables import read_tsv, write_tsv

TEXT = st.text(st.characters(categories=["L", "N", "P", "S"], include_characters=" '=+-@"), min_size=1)


@given(st.lists(TEXT | st.sampled_from(["=1+1", "'=1", "4e68", "NA", "-3"]), min_size=1))
def test_text_survives_a_table_and_is_never_a_formula(tmp_path, cells):
    write_tsv(tmp_path / "t.tsv", pd.DataFrame({"name": cells, "n": 1}))
    assert read_tsv(tmp_path / "t.tsv")["name"].tolist() == cells
    assert not any(
        line.lstrip('"').startswith(tuple("=+@")) for line in (tmp_path / "t.tsv").read_text().split("\n")
    )
