"""Reading anyone's dissimilarity matrix, and writing ours."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from surfdom.errors import InputError
from surfdom.evaluation.matrix_text import Cells, item_id, split_cells
from surfdom.system.files import atomic_path, check_size, read_text

MAX_MATRIX_MB = 1000
_SAY_ROWS = "give both sides ids, or say what its rows are (--rows, or `rows` in the configuration)"


@dataclass(frozen=True)
class _Axis:
    name: str
    ids: Sequence[int]


def write_matrix(path: Path, matrix: np.ndarray, query_ids: Sequence[int], item_ids: Sequence[int]) -> None:
    with atomic_path(path) as partial, partial.open("w") as stream:
        print("query", *item_ids, sep="\t", file=stream)
        for number, row in zip(query_ids, matrix, strict=True):
            print(number, *row, sep="\t", file=stream)


def read_matrix(
    path: Path, query_ids: Sequence[int], item_ids: Sequence[int], rows: str | None = None
) -> np.ndarray:
    """A row per query and a column per item, in the order of the ids given.

    A side without ids is in ascending order of id. `rows` says what the file's rows are, if in doubt.
    """
    check_size(path, MAX_MATRIX_MB)
    queries, items = _Axis("queries", query_ids), _Axis("collection", item_ids)
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        start = stream.read(4096)
    size, needed = path.stat().st_size, 4 * len(query_ids) * len(item_ids)
    if start[1:].startswith("NUMPY"):
        cells = Cells(_load_npy(path), [], [])
    elif size == needed and re.search(r"[\x00-\x08\x0e-\x19\ufffd]", start):
        shape = (-1, len(query_ids)) if rows == "collection" else (len(query_ids), -1)
        cells = Cells(np.fromfile(path, "<f4").reshape(shape), [], [])
    elif re.search(r"[\x00-\x08]", start):
        raise InputError(
            f"{path}: not UTF-8 text, and it has {size} bytes, but {len(query_ids)} queries by "
            f"{len(item_ids)} items in float32 take {needed}"
        )
    else:
        cells = split_cells(path, read_text(path, MAX_MATRIX_MB))
    try:
        matrix = _arranged(cells, queries, items, rows)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    for row, column in np.argwhere(np.isnan(matrix))[:1]:
        raise InputError(
            f"{path}: the value for query {query_ids[row]} and item {item_ids[column]} is NaN, empty or no "
            f"number ({np.isnan(matrix).sum()} such in all)"
        )
    return matrix.astype(float)


def _load_npy(path: Path) -> np.ndarray:
    try:
        values = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise InputError(f"{path}: not a whole NumPy array of numbers ({error})") from None
    if values.dtype.kind not in "fiub" or values.ndim not in (1, 2):
        raise InputError(
            f"{path}: an array of {values.dtype} with shape {values.shape} is no matrix of numbers"
        )
    return np.atleast_2d(values)


def _arranged(cells: Cells, queries: _Axis, items: _Axis, rows: str | None) -> np.ndarray:
    """Try each reading of the first row, the first column and the orientation; exactly one should fit."""
    orientations = [pair for pair in ((queries, items), (items, queries)) if rows in (None, pair[0].name)]
    body = cells.values[1:, 1:]
    has_fractions = bool(np.any(body[np.isfinite(body)] % 1))
    # A line that is plainly ids must not be read as values merely because the shape would then fit.
    surely = [_are_plainly_ids(line[1:], has_fractions) for line in (cells.first_row, cells.first_column)]
    choices = [[True] if sure else [True, False] if cells.first_row else [False] for sure in surely]
    for has_header, has_index in product(*choices):
        fitting = []
        for down, across in orientations:
            try:
                matrix = _ordered(cells, has_header, has_index, down, across)
            except InputError:
                continue
            if down is items and rows is None and _may_be_counters(cells, has_header, has_index, matrix):
                raise InputError(
                    "the matrix is square, and the numbers along one side may be mere counters, so its "
                    f"orientation cannot be told; {_SAY_ROWS}"
                )
            fitting.append(matrix if down is queries else matrix.T)
        if len(fitting) > 1 and not np.array_equal(fitting[0], fitting[1], equal_nan=True):
            raise InputError(
                f"the matrix is square and has no ids, so its orientation cannot be told; {_SAY_ROWS}"
            )
        if fitting:
            return fitting[0]

    has_corner = bool(cells.first_row) and bool(np.isnan(cells.values[0, 0]))
    has_header, has_index = (sure or has_corner for sure in surely)
    height = len(cells.values) - has_header
    down, across = min(orientations, key=lambda pair: abs(len(pair[0].ids) - height))
    return _ordered(cells, has_header, has_index, down, across)


def _may_be_counters(cells: Cells, has_header: bool, has_index: bool, matrix: np.ndarray) -> bool:
    """Rows counted from 0, or columns from 1, look just like the ids of the other side."""
    if has_header == has_index or matrix.shape[0] != matrix.shape[1] or np.array_equal(matrix, matrix.T):
        return False
    counted = cells.values[0] if has_header else cells.values[:, 0]
    return bool(np.all(np.diff(counted) == 1))


def _are_plainly_ids(line: list[str], values_have_fractions: bool) -> bool:
    numbers = [item_id(cell) for cell in line]
    are_names = bool(line) and all(re.search(r"_|ply|off", cell, re.IGNORECASE) for cell in line)
    are_whole = None not in numbers and len(set(numbers)) > 3
    return are_names or (values_have_fractions and are_whole)


def _ordered(cells: Cells, has_header: bool, has_index: bool, down: _Axis, across: _Axis) -> np.ndarray:
    values = cells.values[has_header:, has_index:]
    rows = _positions(cells.first_column[has_header:] if has_index else None, down)
    columns = _positions(cells.first_row[has_index:] if has_header else None, across)
    if values.shape != (len(down.ids), len(across.ids)):
        raise InputError(
            f"wrong shape: {values.shape[0]} rows of {values.shape[1]} values, but the dataset needs "
            f"{len(down.ids)} ({down.name}) by {len(across.ids)} ({across.name})"
        )
    return values[np.ix_(rows, columns)]


def _positions(labels: list[str] | None, axis: _Axis) -> np.ndarray:
    """Where in the file each of the axis's ids stands."""
    if labels is None:
        return np.argsort(np.argsort(axis.ids))
    numbers, known = [item_id(label) for label in labels], set(axis.ids)
    for label, number in zip(labels, numbers, strict=True):
        if number not in known:
            raise InputError(
                f"unknown id '{label[:40]}'; ids of the {axis.name} run from {min(known)} to {max(known)}"
            )
    for number, count in Counter(numbers).items():
        if count > 1:
            raise InputError(f"the id {number} of the {axis.name} is repeated")
    if len(numbers) < len(known):
        raise InputError(
            f"wrong shape: it has {len(numbers)} of the {len(known)} ids of the {axis.name}; "
            f"{min(known.difference(numbers))} is missing"
        )
    position = {number: at for at, number in enumerate(numbers)}
    return np.array([position[number] for number in axis.ids])
