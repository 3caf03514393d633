"""Splitting a text matrix into cells, however it was saved."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from surfdom.errors import InputError

_COMMENT = re.compile(r"\s*#(?!\d|N/A|[A-Z/0]+[!?])")  # but not an id, or a spreadsheet's error
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_ID = re.compile(
    r"(?:.*[/\\]|#)?(\d+)(?:[.,]0+(?:e\+0+)?|(?:_shape|_electro)?(?:\.ply|\.off)?)", re.IGNORECASE
)
_NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?|[-+]?(inf|infinity|nan)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Cells:
    """A rectangle of numbers, whose first row and column may be ids and so are also kept as text."""

    values: np.ndarray  # NaN where a cell is no number
    first_row: list[str]
    first_column: list[str]


def item_id(cell: str) -> int | None:
    """The number in `12` or `12_shape.ply`."""
    match = _ID.fullmatch(cell)
    if match:
        return int(match[1][:18])
    value = _number(cell)
    return int(value) if value.is_integer() else None


def split_cells(path: Path, text: str) -> Cells:
    lines = [(n, line) for n, line in enumerate(text.splitlines(), 1) if line.strip(' \t,;|"\x1a')]
    uncommented = [line for _, line in lines if not _COMMENT.match(line)]
    if not uncommented:
        raise InputError(f"{path}: there are no numbers in it")
    sample = uncommented[len(uncommented) // 2].strip()
    separator = next((mark for mark in "\t;|" if mark in sample), None)
    if separator is None:
        has_decimal_commas = re.fullmatch(r"(-?\d+(,\d+)?( +|$))+", sample) and " " in sample
        separator = "," if "," in sample and not has_decimal_commas else " "

    rows: list[tuple[int, np.ndarray]] = []
    first_row: list[str] = []
    first_column = []
    with_commas: list[str] = []
    least_width = len(_split(sample, separator)) - 1
    for number, line in lines:
        cells = _split(line, separator)
        if _COMMENT.match(line):
            if len(cells) < least_width or _is_title(cells):
                continue
            if rows:
                raise InputError(f"{path}: line {number} starts with '#' but looks like a row")
        if not rows and _is_title(cells):
            continue
        rows.append((number, _numbers(cells)))
        if '"' in line if separator == "," else "," in line:
            with_commas += (cell for cell in cells if "," in cell and _NUMBER.fullmatch(cell))
        first_row = first_row or cells
        first_column.append(cells[0])
    if not rows:
        raise InputError(f"{path}: there are no rows of numbers in it")
    if with_commas:
        _check_decimal_commas(path, with_commas, (line for number, line in lines if number > rows[0][0]))
    widths = [len(values) for _, values in rows]
    width = max(set(widths[1:] or widths), key=lambda width: (widths.count(width), width))
    if widths[0] == width - 1 and all(item_id(cell) is not None for cell in first_row):
        # A header without a corner cell, as R writes it.
        rows[0], first_row = (rows[0][0], np.r_[np.nan, rows[0][1]]), ["", *first_row]
        first_column[0] = ""
    for number, values in rows:
        if len(values) != width:
            raise InputError(f"{path}: line {number} has {len(values)} cells, but the others have {width}")
    return Cells(np.array([values for _, values in rows]), first_row, first_column)


def _check_decimal_commas(path: Path, cells: list[str], lines: Iterable[str]) -> None:
    """Some number must show that its comma is a decimal mark, and none that it is not."""
    marked = next((cell for cell in cells if "." in cell or cell.count(",") > 1), None)
    if marked or any(re.search(r"\d\.\d", line) for line in lines):
        raise InputError(
            f"{path}: '{marked or cells[0]}' has a comma among other marks; save it without thousands marks"
        )
    if all(map(_THOUSANDS.fullmatch, cells)):
        raise InputError(
            f"{path}: the comma in '{cells[0]}' may mark thousands or decimals; save the numbers with a "
            "decimal point and without thousands marks"
        )


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        cells = [cell.strip('"') for cell in line.split()]
    elif '"' in line:
        cells = [
            cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        ]
    else:
        cells = [cell.strip() for cell in line.split(separator)]
    while not cells[-1] and len(cells) > 1:
        cells.pop()
    return cells


def _is_title(cells: list[str]) -> bool:
    """Words, where a header would have ids and a row would have numbers."""
    rest = cells[1:] or cells
    fitting = sum(bool(_NUMBER.fullmatch(cell) or _ID.fullmatch(cell)) for cell in rest[:50])
    has_digits = all(re.search(r"\d", cell) for cell in rest[:50]) and len(rest) > 2
    return 2 * fitting <= len(rest[:50]) and not has_digits


def _numbers(cells: list[str]) -> np.ndarray:
    try:
        return np.r_[_number(cells[0]), np.array(cells[1:], float)]
    except ValueError:
        return np.array([_number(cell) for cell in cells])


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return float("nan")
