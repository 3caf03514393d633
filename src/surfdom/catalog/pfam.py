"""Pfam's database dumps `pdb_pfamA_reg` and `pdb`."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

import pandas as pd

from surfdom.catalog.ids import entry_id
from surfdom.catalog.rows import archive_text, as_rows
from surfdom.errors import InputError

_MISSING = re.compile(r"\t(?:NULL|\\N| +)(?=[\t\n])")


def read_pfam(regions: Path, entries: Path, accessions: Collection[str]) -> pd.DataFrame:
    rows = [
        (cells[3], cells[4], entry_id(cells[2]), cells[5], cells[6] + cells[7], cells[8] + cells[9])
        for cells in _records(regions, 13)
        if cells[3] in accessions
    ]
    table = pd.DataFrame(rows, columns=["pfam", "uniprot", "pdb_id", "chain", "start", "end"], dtype=str)
    details = {entry_id(cells[0]): cells[4:6] for cells in _records(entries, 7)}
    resolution, method = (
        [details.get(entry, ("", ""))[at] for entry in table["pdb_id"].tolist()] for at in (0, 1)
    )
    numbers = pd.to_numeric(pd.Series(resolution, dtype=str), errors="coerce")
    return as_rows(table.assign(resolution=numbers.where(numbers > 0), method=method))


def _records(path: Path, width: int) -> Iterator[list[str]]:
    # A tab or line break inside a title follows a backslash, and so does a backslash.
    text = re.sub(r"\\[\\\t\n]", " ", archive_text(path)).replace("\r", "")
    for number, line in enumerate(_MISSING.sub("\t", text + "\n").split("\n"), 1):
        cells = line.split("\t")
        if len(cells) == width:
            yield cells
        elif line.strip():
            raise InputError(
                f"{path}: line {number} has {len(cells)} columns, but Pfam 33.1's table has {width}"
            )
