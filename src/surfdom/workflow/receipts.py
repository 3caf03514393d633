"""Whether the files at a rule's fixed paths are what today's settings, inputs and code would give.

A job leaves a receipt for its files under the digest of all that decided them. Each such rule has an input
`due` beside that receipt, which planning rewrites unless the receipt still holds. So Snakemake sees a newer
input, whatever `.snakemake/` remembers.
"""

import json
import time
from collections.abc import Iterable
from pathlib import Path

from surfdom.cache.stamps import is_unchanged, stamp
from surfdom.system.files import short_digest, write_json, write_text

_RECEIPT = "receipt.json"


def write_receipt(due: Path, files: Iterable[Path]) -> None:
    stamps = {str(file): stamp(file) for file in files}
    write_json(due.with_name(_RECEIPT), {"files": stamps, "seal": short_digest([due.parent.name, stamps])})


def receipt_holds(due: Path) -> bool:
    try:
        receipt = json.loads(due.with_name(_RECEIPT).read_bytes())
        stamps = receipt["files"]
        is_whole = receipt["seal"] == short_digest([due.parent.name, stamps])
    except (OSError, ValueError, KeyError, TypeError):
        return False
    return is_whole and all(is_unchanged(Path(file), earlier) for file, earlier in stamps.items())


def mark_due(due: Path) -> None:
    """Snakemake passes over a newer input whose content is the same, so that changes too."""
    write_text(due, f"{time.time_ns()}\n")
