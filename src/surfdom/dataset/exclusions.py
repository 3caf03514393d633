"""How much a build may lose before it must stop."""

from collections.abc import Mapping, Sequence
from typing import Any

from surfdom.catalog.plan import Plan
from surfdom.errors import InputError


def check_losses(plan: Plan, records: Sequence[Mapping[str, Any]], max_share: float) -> None:
    """`records` has one for each item, with a `reason` where it failed."""
    pairs = zip(plan.items, records, strict=True)
    lost = [(item, record["reason"]) for item, record in pairs if "reason" in record]
    for item, reason in lost:
        if item.role == "queries":
            raise InputError(f"the query {item} cannot be built: {reason}")
    total = sum(item.role == "collection" for item in plan.items)
    # In a small collection one bad file is already a large share, and should not stop the build.
    allowed = max(max_share * total, 1 if max_share > 0 and total > 1 else 0)
    if len(lost) > allowed or len(lost) == total:
        raise InputError(
            f"{len(lost)} of {total} structures failed, more than structures.max_excluded_share "
            f"({max_share:g}) allows; the first is {lost[0][0]}: {lost[0][1]}"
        )
