"""Residue numbers and ranges, as catalogs and users write them."""

import re
from dataclasses import dataclass

from surfdom.errors import InputError

_NUMBER = r"-?\d+[A-Za-z]?|seq\d+"


@dataclass(frozen=True)
class ResidueRange:
    """Both ends are author numbers ("-3", "46A") or positions along the deposited sequence ("seq12")."""

    start: str
    end: str

    @classmethod
    def parse(cls, text: str) -> "ResidueRange":
        match = re.fullmatch(rf"\s*({_NUMBER})\s*[-–]\s*({_NUMBER})\s*", text)
        if match is None:
            raise InputError(f"'{text}' is not a residue range such as 421-499, -3-58 or 46A-90")
        start, end = match.groups()
        return cls(*(end if end.startswith("seq") else end.upper() for end in (start, end)))

    def __str__(self) -> str:
        return f"{self.start}-{self.end}"


def is_residue_number(text: str) -> bool:
    return re.fullmatch(_NUMBER, text) is not None


def author_number(label: str) -> int:
    """The number in a label, without its insertion code."""
    return int(label if label[-1].isdigit() else label[:-1])
