"""Opening a coordinate file, whatever it is called."""

import math
import re
from pathlib import Path

from surfdom.errors import StructureError
from surfdom.structure.entry import Entry
from surfdom.system.files import STRUCTURE_ENDING, check_lines, open_uncompressed, read_uncompressed

MAX_TEXT_MB = 300
_FARTHEST = 1e6  # Å
_LOOKS_LIKE_ONE = re.compile(
    rb"^(?:(?:ATOM  |HETATM).{24}(?: *-?\d+\.\d{3}){3}|HEADER    |_atom_site\.|_entry\.id\s)", re.MULTILINE
)


def is_structure_file(path: Path) -> bool:
    """By its ending or, since ASTRAL's and assembly files have others or none, by how it begins."""
    if STRUCTURE_ENDING.search(path.name):
        return True
    try:
        with open_uncompressed(path) as stream:
            return _LOOKS_LIKE_ONE.search(stream.read(2**16)) is not None
    except ValueError:
        return False


def read_content(path: Path) -> bytes:
    """The file's uncompressed bytes."""
    try:
        return read_uncompressed(path, MAX_TEXT_MB)
    except ValueError as error:
        raise StructureError("read", " ".join(str(error).split())[:300]) from None


def parse_entry(content: bytes, alpha_carbons_only: bool = False) -> Entry:
    from surfdom.structure.mmcif_format import parse_mmcif
    from surfdom.structure.pdb_format import parse_pdb

    try:
        text = check_lines(content.decode("utf-8-sig", errors="replace")).replace("\r\n", "\n")
        text = text.replace("\r", "\n").replace("\xa0", " ")
        block = re.search(r"^data_", text[:100_000], re.MULTILINE | re.IGNORECASE)
        if block:
            entry = parse_mmcif("data_" + text[block.end() :], alpha_carbons_only)
        else:
            entry = parse_pdb(text, alpha_carbons_only)
        for atom in entry.atoms:
            if not abs(atom.position[0]) + abs(atom.position[1]) + abs(atom.position[2]) < _FARTHEST:
                raise ValueError(f"damaged: atom {atom.name} of residue {atom.label} is at {atom.position}")
            if not math.isfinite(atom.occupancy):
                raise ValueError(f"damaged: atom {atom.name} of residue {atom.label} has no finite occupancy")
        return entry
    except ValueError as error:
        raise StructureError("read", " ".join(str(error).split())[:300]) from None
