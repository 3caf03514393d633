"""Which of a folder's files an earlier export wrote."""

import json
import re
from pathlib import Path

from surfdom.errors import InTheWay
from surfdom.learning.loading import RECORD

TABLES = ("items.tsv", "audit.tsv", "features.tsv", "README.md")
_ITEM = re.compile(r"(queries|collection)/\d+\.npz")


def own_files(folder: Path) -> set[str]:
    """Raises InTheWay if the record itself is someone else's."""
    if not (folder / RECORD).exists():
        return set()
    try:
        record = json.loads((folder / RECORD).read_bytes())
        if "is_whole" in record:
            return {name for name in record["files"] if name in TABLES or _ITEM.fullmatch(name)}
    except (ValueError, KeyError, TypeError):
        pass
    raise InTheWay(folder / RECORD)
