"""The one table into which every catalog source is read: a row per domain copy per chain."""

from pathlib import Path

import pandas as pd

from surfdom.errors import InputError
from surfdom.system.files import check_lines, read_uncompressed

# All text, empty where unknown, except for `resolution` in Å, which is NaN where unknown.
COLUMNS = [
    "pfam",
    "uniprot",
    "pdb_id",
    "chain",
    "resolution",
    "method",
    "start",
    "end",
    "ranges",
    "assembly",
    "fold",
    "file",
]
MAX_TABLE_MB = 1000
MAX_TABLE_LINES = 20_000_000


def archive_text(path: Path) -> str:
    """The text of a database dump, whose titles and authors are in no known encoding."""
    try:
        return check_lines(read_uncompressed(path, MAX_TABLE_MB).decode("latin-1"), MAX_TABLE_LINES)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def as_rows(table: pd.DataFrame) -> pd.DataFrame:
    text = table.reindex(columns=COLUMNS).drop(columns="resolution").astype(object).fillna("").astype(str)
    return text.assign(resolution=table["resolution"].astype(float))[COLUMNS].reset_index(drop=True)
