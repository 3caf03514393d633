"""Tables: our own TSV files, and tables as people save them."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from surfdom.errors import InputError
from surfdom.system.files import atomic_path, read_text

SEPARATORS = "\t,;| "
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?[A-Za-z]?$)'*[=+\-@]")
_HEADER_SEARCH_LINES = 50


def escape_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_cell(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


def write_tsv(path: Path, table: pd.DataFrame, float_format: str = "%.6g", is_secret: bool = False) -> None:
    safe = table.rename(columns=lambda name: escape_cell(str(name)))
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            cells = table.iloc[:, position]
            safe.isetitem(
                position, cells.map(lambda cell: escape_cell(cell) if isinstance(cell, str) else cell)
            )
    with atomic_path(path) as partial:
        partial.touch(0o600 if is_secret else 0o666)
        safe.to_csv(partial, sep="\t", index=False, float_format=float_format, lineterminator="\n")


def read_tsv(path: Path, numeric: Sequence[str] = ()) -> pd.DataFrame:
    """Read what `write_tsv` wrote. Columns are text, so `4e68` stays an id, unless named in `numeric`."""
    try:
        table = pd.read_csv(io.StringIO(read_text(path)), sep="\t", dtype=str, keep_default_na=False)
        for name in table.columns:
            table[name] = pd.to_numeric(table[name]) if name in numeric else table[name].map(unescape_cell)
    except ValueError as error:
        raise InputError(f"{path}: not a table as surfdom writes it ({str(error).strip()})") from None
    return table.rename(columns=unescape_cell)


def read_user_table(
    path: Path, required: Sequence[Sequence[str]], aliases: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Read a table with any common separator, header spelling, title lines and empty rows.

    The header is the first line that has one name from each group in `required`. Cells are stripped text,
    and the index is the line number.
    """
    lines = read_text(path).splitlines(keepends=True)
    start, separator, names = _find_header(path, lines, required, aliases or {})
    repeated = sorted({name for name in names if name and names.count(name) > 1})
    if repeated:
        raise InputError(f"{path}: more than one column stands for '{repeated[0]}'")
    rows = {}
    for number, cells in _split(path, lines, start + 1, separator):
        if not any(cells) or cells[0].startswith("#") or _column_names(cells, aliases or {}) == names:
            continue
        if any(cells[len(names) :]) or (separator == " " and len(cells) < len(names)):
            raise InputError(f"{path}: line {number} has {len(cells)} cells, but the header has {len(names)}")
        rows[number] = [unescape_cell(cell) for cell in (cells + [""] * len(names))[: len(names)]]
    if not rows:
        raise InputError(f"{path}: no rows below the header")
    table = pd.DataFrame(list(rows.values()), index=list(rows), columns=names, dtype=str)
    return table[[name for name in names if name]]


def _find_header(
    path: Path, lines: list[str], required: Sequence[Sequence[str]], aliases: Mapping[str, str]
) -> tuple[int, str, list[str]]:
    fewest_missing = list(required)
    for start in range(min(len(lines), _HEADER_SEARCH_LINES)):
        for separator in SEPARATORS:
            cells = next(csv.reader([lines[start][:10_000]], delimiter=separator, skipinitialspace=True), [])
            names = _column_names(cells, aliases)
            missing = [group for group in required if not set(group) & set(names)]
            if not missing:
                return start, separator, names
            fewest_missing = min(fewest_missing, missing, key=len)
    wanted = ", ".join(" or ".join(f"'{name}'" for name in group) for group in fewest_missing)
    raise InputError(f"{path}: found no header line with the column {wanted}")


def _column_names(cells: list[str], aliases: Mapping[str, str]) -> list[str]:
    names = [re.sub(r"[\s_-]+", "_", cell.strip("# \t\r\n\xa0").lower()) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return [aliases.get(name, name) for name in names]


def _split(path: Path, lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield start + reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{path}: line {start + reader.line_num}: {error}") from None
