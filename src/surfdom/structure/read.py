"""Opening a coordinate file, whatever it is called."""

import re
from pathlib import Path

from surfdom.errors import StructureError
from surfdom.structure.entry import Entry
from surfdom.system.files import check_lines, read_uncompressed

MAX_TEXT_MB = 300


def read_content(path: Path) -> bytes:
    """The file's uncompressed bytes."""
    try:
        return read_uncompressed(path, MAX_TEXT_MB)
    except ValueError as error:
        raise StructureError("read", str(error)) from None


def parse_entry(content: bytes, alpha_carbons_only: bool = False) -> Entry:
    from surfdom.structure.mmcif_format import parse_mmcif
    from surfdom.structure.pdb_format import parse_pdb

    try:
        text = check_lines(content.decode("utf-8-sig", errors="replace")).replace("\r\n", "\n")
        block = re.search(r"^data_", text[:100_000], re.MULTILINE | re.IGNORECASE)
        if block:
            return parse_mmcif("data_" + text[block.end() :], alpha_carbons_only)
        return parse_pdb(text, alpha_carbons_only)
    except ValueError as error:
        raise StructureError("read", str(error)) from None
