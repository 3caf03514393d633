"""Searching again with a profile of each query's confident hits, as PSI-BLAST does for sequences."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from surfdom.methods.base import Description
from surfdom.methods.poses import COLUMNS, Match, PoseMethod

CONFIDENT_E = 0.05
MAX_MEMBERS = 12
Found = dict[int, Any]  # by target, a row that begins with COLUMNS
# Takes the queries' numbers, the queries, and for each the targets to leave out.
Search = Callable[[Sequence[int], Sequence[Any], Sequence[Collection[int]]], list[Found]]
_P = COLUMNS.index("p_value")


def queries_at_once(rounds: int) -> int:
    """A query holds about 6 MB, and its profile up to three times as much."""
    return 32 if rounds == 1 else 16


def iterated(
    method: PoseMethod, queries: Sequence[Any], targets: Sequence[Description], search: Search, rounds: int
) -> list[Found]:
    """Each target keeps its best row. A confident one is not matched again: its profile would flatter it."""
    found = search(range(len(queries)), queries, [()] * len(queries))
    members: list[Found] = [{} for _ in queries]
    for _ in range(rounds - 1):
        profiles = {}
        for number, rows in enumerate(found):
            confident = {at: row for at, row in rows.items() if row[_P] * len(targets) < CONFIDENT_E}
            if len(confident) > len(members[number]):
                members[number] = confident
                hits = ((method.as_target(targets[at]), _match(confident[at])) for at in _spread(confident))
                if (profile := method.as_profile(queries[number], hits)) is not None:
                    profiles[number] = profile
        if not profiles:
            break
        again = search(list(profiles), list(profiles.values()), [members[number] for number in profiles])
        for number, rows in zip(profiles, again, strict=True):
            earlier = found[number]
            earlier |= {at: row for at, row in rows.items() if at not in earlier or row[0] < earlier[at][0]}
    return found


def _spread(confident: Found) -> list[int]:
    """From all down the list, because the very best are often copies of the query."""
    order = sorted(confident, key=lambda at: confident[at][0])
    return [
        order[at] for at in np.linspace(0, len(order) - 1, min(len(order), MAX_MEMBERS)).round().astype(int)
    ]


def _match(row: Any) -> Match:
    return Match.from_row(np.array(row[: len(COLUMNS)], float))
