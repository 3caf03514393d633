"""Residue numbers and ranges, as catalogs and users write them."""

import re
from dataclasses import dataclass

from surfdom.errors import InputError

_NUMBER = r"-?\d+[A-Za-z]?|seq\d+"
_RANGE = re.compile(rf"\s*(?:([^\s:,;]+):)?\s*({_NUMBER})(?:\s*[-–]\s*({_NUMBER}))?\s*")


@dataclass(frozen=True)
class ResidueRange:
    """Both ends are author numbers ("-3", "46A") or positions along the deposited sequence ("seq12")."""

    start: str
    end: str
    chain: str = ""  # empty for every chosen chain

    def __str__(self) -> str:
        return f"{self.chain}{':' * bool(self.chain)}{self.start}-{self.end}"


def parse_ranges(text: str) -> list[ResidueRange]:
    """As `5-60,90-140`, or TED's `5-60_90-140`. In `A:5-60,70,B:1-9` a chain holds until the next."""
    ranges, chain = [], ""
    for part in re.split(r"[,;_]", text):
        if (match := _RANGE.fullmatch(part)) is None:
            raise InputError(f"'{text}' is not a residue range such as 421-499, -3-58, 46A-90 or 5-60,90-140")
        chain, ends = match[1] or chain, (match[2], match[3] or match[2])
        start, end = (number if number.startswith("seq") else number.upper() for number in ends)
        ranges.append(ResidueRange(start, end, chain))
    return ranges


def tidy_ranges(text: str | None) -> str | None:
    """One spelling for the same ranges."""
    return ",".join(map(str, parse_ranges(text))) if text else None


def is_residue_number(text: str) -> bool:
    return re.fullmatch(_NUMBER, text) is not None


def author_number(label: str) -> int:
    """The number in a label, without its insertion code."""
    return int(label if label[-1].isdigit() else label[:-1])
