"""Pfam's database dumps `pdb_pfamA_reg` and `pdb`."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

import pandas as pd

from surfdom.catalog.ids import entry_id
from surfdom.catalog.rows import COLUMNS, archive_text, as_rows
from surfdom.common.errors import InputError

_MISSING = ("NULL", "\\N")


def read_pfam(regions: Path, entries: Path, accessions: Collection[str]) -> pd.DataFrame:
    rows = [
        {
            "pdb_id": entry_id(cells[2]),
            "pfam": cells[3],
            "uniprot": cells[4],
            "chain": cells[5],
            "start": cells[6] + cells[7],
            "end": cells[8] + cells[9],
        }
        for cells in _records(regions, 13, key=3, wanted=accessions)
    ]
    table = pd.DataFrame(rows, columns=COLUMNS)
    details = {entry_id(cells[0]): cells[4:6] for cells in _records(entries, 7)}
    resolution, method = ([details.get(entry, ("", ""))[at] for entry in table["pdb_id"]] for at in (0, 1))
    numbers = pd.to_numeric(pd.Series(resolution, dtype=str), errors="coerce")
    return as_rows(table.assign(resolution=numbers.where(numbers > 0), method=method))


def _records(
    path: Path, width: int, key: int = 0, wanted: Collection[str] | None = None
) -> Iterator[list[str]]:
    # A tab or line break inside a title follows a backslash, and so does a backslash.
    text = re.sub(r"\\[\\\t\n]", " ", archive_text(path))
    for number, line in enumerate(text.split("\n"), 1):
        cells = line.rstrip("\r").split("\t")
        if len(cells) != width and line.strip():
            raise InputError(
                f"{path}: line {number} has {len(cells)} columns, but Pfam 33.1's table has {width}"
            )
        if len(cells) == width and (wanted is None or cells[key] in wanted):
            yield ["" if cell in _MISSING else cell.strip() for cell in cells]
