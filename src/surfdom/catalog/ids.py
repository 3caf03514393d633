"""One spelling for the ids of entries and families."""

import re
from functools import cache


@cache
def entry_id(text: str) -> str:
    """An archive id in lower case and, where it has one, in its four-character form. Other names stay."""
    match = re.fullmatch(r"(?:pdb_0000)?(\d[a-z0-9]{3})|(pdb_[a-z0-9]{8})", text.lower())
    return (match[1] or match[2]) if match else text


def family_label(text: str) -> str:
    """A Pfam accession without its version. Other labels stay."""
    match = re.fullmatch(r"(PF\d{5})(\.\d+)?", text.upper())
    return match[1] if match else text
