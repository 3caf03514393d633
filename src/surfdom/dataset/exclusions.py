"""How much a build may lose before it must stop."""

from collections.abc import Mapping
from typing import Any

from surfdom.catalog.plan import Plan
from surfdom.errors import InputError


def check_losses(plan: Plan, records: Mapping[str, Mapping[str, Any]], max_share: float) -> None:
    """`records` has a `reason` for each key that failed."""
    lost = [(item, records[item.key]["reason"]) for item in plan.items if "reason" in records[item.key]]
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
