"""Cutting a residue range out of a chain."""

from difflib import SequenceMatcher

from surfdom.datatypes.residues import ResidueRange, author_number
from surfdom.errors import StructureError
from surfdom.structure.polymer import Residue

# How far a range may overhang the coordinates where the deposited sequence does not account for more.
ALWAYS_ALLOWED_OVERHANG = 10


def cut_domain(residues: list[Residue], wanted: ResidueRange, sequence: list[str]) -> list[Residue]:
    """The residues from one end to the other, in chain order. Only unobserved ends may be missing."""
    mismatch = StructureError(
        "clean",
        f"residues {wanted} do not match the coordinates, which run from {residues[0].label} "
        f"to {residues[-1].label}",
    )
    first, missing_before = _locate(residues, wanted.start, sequence, step=1)
    last, missing_after = _locate(residues, wanted.end, sequence, step=-1)
    if first is None or last is None or first > last:
        raise mismatch
    overhang = missing_before * (first == 0) + missing_after * (last == len(residues) - 1)
    if overhang > max(ALWAYS_ALLOWED_OVERHANG, len(sequence) - len(residues)):
        raise mismatch
    if missing_before + missing_after > last - first + 1:
        raise mismatch
    return residues[first : last + 1]


def _locate(residues: list[Residue], end: str, sequence: list[str], step: int) -> tuple[int | None, int]:
    """The index of that residue, or of the nearest one further inside the range, and how far that is."""
    if end.startswith("seq"):
        numbers, target = _sequence_positions(residues, sequence), int(end.removeprefix("seq"))
    else:
        labels = [residue.label for residue in residues]
        if end in labels:
            return labels.index(end), 0
        numbers, target = [author_number(label) for label in labels], author_number(end)
    inside = [((n - target) * step, at * step) for at, n in enumerate(numbers) if (n - target) * step >= 0]
    if not inside:
        return None, 0
    distance, at = min(inside)
    return at * step, distance


def _sequence_positions(residues: list[Residue], sequence: list[str]) -> list[int]:
    known = [residue.sequence_position for residue in residues if residue.sequence_position is not None]
    if len(known) == len(residues):
        return known
    observed = [residue.deposited_name for residue in residues]
    blocks = SequenceMatcher(None, observed, sequence, autojunk=False).get_matching_blocks()
    positions = [start + offset + 1 for _, start, size in blocks for offset in range(size)]
    if len(positions) != len(residues):
        raise StructureError("clean", "the range counts along the deposited sequence, which this file lacks")
    return positions
