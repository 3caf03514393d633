"""A user's own catalog or list of queries."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from surfdom.catalog.ids import entry_id, family_label
from surfdom.catalog.rows import COLUMNS, as_rows
from surfdom.datatypes.residues import is_residue_number, parse_ranges, tidy_ranges
from surfdom.errors import InputError
from surfdom.formats.tables import read_user_table
from surfdom.system.files import structure_stem

_ALIASES = {
    **dict.fromkeys(("pdb", "pdbid", "entry", "structure"), "pdb_id"),
    **dict.fromkeys(("class", "label", "family", "pfam_id", "pfam_accession"), "pfam"),
    **dict.fromkeys(("path", "filename", "file_name"), "file"),
    **dict.fromkeys(("uniprot_id", "uniprot_accession"), "uniprot"),
    **dict.fromkeys(("chain_id", "chains"), "chain"),
    **dict.fromkeys(("range", "residue_ranges"), "ranges"),
    "assembly_id": "assembly",
    "resolution_(å)": "resolution",
    "resolution_(a)": "resolution",
}
_MISSING = {"null", "none", "nan", "na", "n/a", "#n/a", "\\n", "-", "?"}


def read_user_rows(path: Path) -> pd.DataFrame:
    """Rows from a table that has a label, an entry or file, and whichever other columns the user knows."""
    table = read_user_table(path, [("pdb_id", "file"), ("pfam",)], _ALIASES).reindex(
        columns=COLUMNS, fill_value=""
    )

    def convert(column: str, rule: Callable[[str], object], expected: str, required: bool = False) -> list:
        values = []
        for line, text in table[column].items():
            try:
                if not text and required:
                    raise ValueError
                values.append(rule("" if text.lower() in _MISSING and not required else text))
            except ValueError:
                raise InputError(
                    f"{path}: line {line}: {column} is '{text}', but should be {expected}"
                ) from None
        return values

    table["file"] = convert("file", lambda name: _beside(path, name), "an existing file")
    table["pdb_id"] = table["pdb_id"].where(table["pdb_id"] != "", table["file"].map(structure_stem))
    table["pdb_id"] = convert("pdb_id", _entry, "an id (spreadsheets turn 4e68 into a number)", required=True)
    table["pfam"] = convert("pfam", _label, "a Pfam accession, or one line without ';'", required=True)
    table["uniprot"] = convert("uniprot", str.upper, "an accession")
    table["resolution"] = convert("resolution", _resolution, "a number of Å")
    for end in ("start", "end"):
        table[end] = convert(end, _residue, "a residue number such as 12, -3 or 46A")
    lopsided = table.index[(table["start"] == "") != (table["end"] == "")]
    if len(lopsided):
        raise InputError(f"{path}: line {lopsided[0]} has only one of start and end")
    table["ranges"] = convert(
        "ranges", _ranges, "ranges such as 5-60,90-140 (spreadsheets turn 5-60 into a date)"
    )
    table["assembly"] = convert("assembly", _assembly, "an assembly's id, such as 1")
    table["chain"] = table["chain"].map(lambda text: ",".join(re.findall(r"[^\s,;+]+", text)))
    for line, row in table[(table["ranges"] != "") & (table["start"] != "")].iterrows():
        spans = parse_ranges(row["ranges"])
        if not {row["start"], row["end"]} <= {end for span in spans for end in (span.start, span.end)}:
            raise InputError(f"{path}: line {line} has a start and an end that are not those of its ranges")
    files = table[table["file"] != ""].groupby("pdb_id")["file"].nunique()
    if (files > 1).any():
        raise InputError(f"{path}: different files share the name {files.idxmax()}; give each its own pdb_id")
    return as_rows(table)


def _beside(table: Path, name: str) -> str:
    if not name:
        return ""
    for candidate in (table.parent / name, Path(name)):
        if candidate.is_file():
            return str(candidate)
    raise ValueError


def _entry(text: str) -> str:
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", text, re.IGNORECASE):
        raise ValueError
    return entry_id(text)


def _label(text: str) -> str:
    if ";" in text or any(unicodedata.category(letter) in ("Cc", "Zl", "Zp") for letter in text):
        raise ValueError
    return family_label(text)


def _resolution(text: str) -> float:
    value = float(re.sub(r"\s*[ÅA]$", "", text).replace(",", ".") or "nan")
    if value >= 100:
        raise ValueError
    return value if value > 0 else float("nan")


def _ranges(text: str) -> str:
    try:
        spans = parse_ranges(text) if text else []
    except InputError:
        raise ValueError from None
    if len(spans) == 1 and not re.search(r"\d\s*[A-Za-z]?\s*[-–]", text):  # a date's serial number
        raise ValueError
    return tidy_ranges(text) or ""


def _assembly(text: str) -> str:
    text = _whole_number(text)
    if text and not text.isalnum():
        raise ValueError
    return text


def _residue(text: str) -> str:
    text = _whole_number(text)
    if text and not is_residue_number(text):
        raise ValueError
    return text if text.startswith("seq") else text.upper()


def _whole_number(text: str) -> str:
    """As it was before a spreadsheet formatted it. Other text stays."""
    text = re.sub(r"[.,]00?$", "", unicodedata.normalize("NFKC", text).replace("−", "-"))
    is_scientific = re.fullmatch(r"-?\d(\.\d+)?E\+0\d", text) and float(text).is_integer()
    return str(int(float(text))) if is_scientific else text
