"""Who won, by how much and how surely, in words."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from surfdom.evaluation.intervals import LEVEL


@dataclass(frozen=True)
class Verdict:
    headline: str
    sentences: list[str]


def verdict(rows: pd.DataFrame, differences: pd.DataFrame) -> Verdict:
    """`rows` are one track's and protocol's, in rank order, and `differences` are theirs too."""
    chance, competing = rows[rows["kind"] == "chance"].iloc[0], rows[rows["first_tier_like_best"] != ""]
    if competing.empty:
        return Verdict("No method that sees surfaces was scored", [])
    best, *others = competing.to_dict("records")
    own = differences[(differences["method"] == best["method"]) & (differences["metric"] == "first_tier")]
    leads = own[own["other_track"] == best["track"]].set_index("other")
    alike = [row["method"] for row in others if row["first_tier_like_best"] == "yes"]
    sentences = [
        f"Its first tier is {best['first_tier']:.3f} (95% interval {best['first_tier_low']:.2f} to "
        f"{best['first_tier_high']:.2f}), where chance gives {chance['first_tier']:.3f}."
    ]
    if others:
        sentences.append(_lead(leads.loc[others[0]["method"]], "the next method, "))
        sentences.append(
            f"With {best['classes']} classes, and allowing for the number of comparisons, "
            + (
                f"{_listed(alike)} cannot be told from it."
                if alike
                else "it is surely above every other method."
            )
        )
    references = rows.loc[rows["kind"] == "reference", "method"]
    sentences += [_lead(leads.loc[name], "a reference that sees atoms, ") for name in references]
    if best["first_tier_p"] >= LEVEL:
        return Verdict(
            f"{best['method']} {'comes first, but ' * bool(others)}is no better than chance", sentences
        )
    outcome = "is better than chance" if not others else "comes first, but not surely" if alike else "wins"
    return Verdict(f"{best['method']} {outcome}", sentences)


def _lead(pair: Any, role: str) -> str:
    interval = f"(paired difference {pair['low']:+z.3f} to {pair['high']:+z.3f})"
    if abs(pair["difference"]) < 5e-4:
        return f"It ties with {role}{pair.name} {interval}."
    verb = "leads" if pair["difference"] > 0 else "trails"
    return f"It {verb} {role}{pair.name}, by {abs(pair['difference']):.3f} {interval}."


def _listed(names: list[str]) -> str:
    return " and ".join([", ".join(names[:-1]), names[-1]] if names[1:] else names)
