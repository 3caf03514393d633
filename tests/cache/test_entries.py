import shutil

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from surfdom.cache.entries import Entry, cached, read_entry, write_entry

ENTRY = Entry({"values": np.arange(50.0), "names": np.array(["CA", "N"])}, {"note": "Å"})


@given(st.floats(0, 1, exclude_max=True), st.integers(0, 7), st.booleans())
def test_any_damage_is_noticed_and_mended(tmp_path, place, bit, is_cut):
    write_entry(file := tmp_path / "a.npz", ENTRY)
    whole = file.read_bytes()
    damaged, at = bytearray(whole), int(place * len(whole))
    damaged[at] ^= 1 << bit
    file.write_bytes(whole[:at] if is_cut else damaged)
    assert read_entry(file) is None
    cached(file, lambda: ENTRY)
    assert (read_entry(file).record, read_entry(file).arrays["names"].tolist()) == (ENTRY.record, ["CA", "N"])


def test_an_entry_does_not_pass_for_another(tmp_path):
    write_entry(tmp_path / "a.npz", ENTRY)
    assert read_entry(shutil.copy(tmp_path / "a.npz", tmp_path / "b.npz")) is None
