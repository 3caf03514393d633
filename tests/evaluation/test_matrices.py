import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surfdom.errors import InputError
from surfdom.evaluation.matrices import read_matrix, write_matrix


def frame(queries, items, seed=0):
    values = np.random.default_rng(seed).random((queries, items)).round(4) + 0.00005
    return pd.DataFrame(values, range(1, queries + 1), range(items))


@given(
    st.integers(2, 6),
    st.integers(8, 12),
    st.sampled_from([("\t", "."), (",", "."), (";", ","), (" ", "."), ("\t", ",")]),
    *[st.booleans()] * 5,
)
def test_every_text_layout(
    tmp_path, queries, items, marks, has_header, has_index, is_turned, has_title, has_names
):
    truth = table = frame(queries, items)
    table = table.T if is_turned else table
    if has_index:
        table = table.sample(frac=1, random_state=1).rename(
            index=lambda n: f"{n}_shape.ply" if has_names else n
        )
    if has_header:
        table = table.sample(frac=1, random_state=2, axis=1)
    text = table.to_csv(
        sep=marks[0], decimal=marks[1], header=has_header, index=has_index, lineterminator="\r\n"
    )
    (tmp_path / "m").write_bytes(
        (("My method, run 2\r\n\r\n" if has_title else "") + text + "\r\n").encode("utf-8-sig")
    )
    assert read_matrix(tmp_path / "m", truth.index, truth.columns) == pytest.approx(truth.to_numpy())


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (4, 4), (4, 5), (5, 4)])
def test_our_own_table_comes_back_exactly(tmp_path, shape):
    truth = frame(*shape) / 3
    for values in (truth.to_numpy(), np.zeros(shape), np.argsort(truth.to_numpy())):
        write_matrix(tmp_path / "m", values, truth.index, truth.columns)
        assert np.array_equal(read_matrix(tmp_path / "m", truth.index, truth.columns), values)


def test_binary_forms(tmp_path):
    truth = frame(3, 7)
    truth.to_numpy("<f4").tofile(tmp_path / "m.matrix")
    np.save(tmp_path / "m.npy", truth.to_numpy().T)
    for name in ("m.matrix", "m.npy"):
        assert read_matrix(tmp_path / name, truth.index, truth.columns) == pytest.approx(truth.to_numpy())
    truth.to_numpy().tofile(tmp_path / "doubles")
    with pytest.raises(InputError, match="168 bytes, but 3 queries by 7 items in float32 take 84"):
        read_matrix(tmp_path / "doubles", truth.index, truth.columns)
    np.save(tmp_path / "objects.npy", np.array([{}], object))
    with pytest.raises(InputError, match="not a whole NumPy array"):
        read_matrix(tmp_path / "objects.npy", truth.index, truth.columns)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (frame(5, 5).to_csv(header=False, index=False), "orientation cannot be told"),
        (frame(5, 4).to_csv(header=False, index=False), "wrong shape: 5 rows of 4"),
        (frame(4, 5).to_csv(index=False), "wrong shape: 4 rows of 5"),
        (frame(5, 4).to_csv(), "wrong shape: .* 4 is missing"),
        (frame(5, 5).rename(columns={4: 77}).to_csv(), "unknown id '77'"),
        (frame(5, 5).reset_index(drop=True).to_csv(), "unknown id '0'; ids of the queries run from 1"),
        (frame(5, 5).rename(index={2: 1}).to_csv(), "id 1 of the queries is repeated"),
        (frame(5, 5).mask(np.eye(5, k=1) > 0).to_csv(na_rep="NaN"), "query 1 and item 1 is NaN"),
        (frame(5, 5).to_csv()[:-20], "line 6 has"),
        ("\n", "no numbers"),
        ("0.5\t0.5\n0.5\t1,234\n", "'1,234' has a comma"),
        ("7\t987\n1,234\t5\n", "'1,234' may mark thousands or decimals"),
        ('7,987\n12,"1,234"\n', "'1,234' may mark thousands or decimals"),
        (frame(6, 5).to_csv(header=False, index=False).replace("\n", "\n# ", 1), "line 2 starts with '#'"),
        (
            frame(5, 5).mask(np.eye(5, k=-2) > 0).to_csv(na_rep="#N/A", index=False),
            "query 3 and item 0 is NaN",
        ),
        (frame(5, 5).reset_index(drop=True).to_csv(header=False), "may be mere counters"),
        (frame(5, 5).rename(columns=lambda n: n + 1).to_csv(index=False), "may be mere counters"),
    ],
    ids=range(17),
)
def test_a_wrong_matrix_is_explained(tmp_path, text, message):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(InputError, match=rf"m\.csv: .*{message}"):
        read_matrix(tmp_path / "m.csv", range(1, 6), range(5))


def test_ids_that_start_with_a_hash_and_comments_that_do(tmp_path):
    truth = frame(3, 5)
    text = truth.rename(index="#{}".format).to_csv(sep="\t")
    (tmp_path / "m").write_text(f"# made by a, b, c\n{text}# 3 rows\n")
    assert read_matrix(tmp_path / "m", truth.index, truth.columns) == pytest.approx(truth.to_numpy())


def test_a_square_binary_matrix_needs_its_orientation(tmp_path):
    frame(5, 5).to_numpy("<f4").tofile(tmp_path / "m")
    with pytest.raises(InputError, match="orientation cannot be told"):
        read_matrix(tmp_path / "m", range(1, 6), range(5))


def test_a_square_matrix_can_be_oriented_by_hand(tmp_path):
    np.savetxt(tmp_path / "m", frame(5, 5).T)
    assert read_matrix(tmp_path / "m", range(1, 6), range(5), "collection") == pytest.approx(
        frame(5, 5).to_numpy()
    )


def test_a_participants_matrix(shared):
    file = shared / "reference/dgcnn_10x554_float32.matrix"
    assert np.array_equal(
        read_matrix(file, range(1, 11), range(554)), np.fromfile(file, "<f4").reshape(10, 554)
    )
