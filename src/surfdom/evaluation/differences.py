"""Every two methods compared on the same classes, and which of them cannot be told from the best."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from surfdom.evaluation import intervals
from surfdom.evaluation.metrics import METRICS

COLUMNS = ["other_track", "other", "metric", "difference", "low", "high", "p", "p_adjusted"]
_WHO = ["track", "method", "protocol"]
_APART = ("chance", "reference")


def paired_differences(per_class: pd.DataFrame, summary: pd.DataFrame) -> pd.DataFrame:
    """Each method less each other. Rivals on one track get p-values adjusted for all their pairs."""
    competing = set(summary.loc[~summary["kind"].isin(_APART), ["track", "method"]].itertuples(False, None))
    rows = []
    for protocol, group in per_class.groupby("protocol", sort=False):
        means: dict[Any, pd.DataFrame] = dict(list(group.groupby(["track", "method"], sort=False)))
        values = {who: own[list(METRICS)].to_numpy(float) for who, own in means.items()}
        queries = next(iter(means.values()))["queries"].to_numpy(float)
        found = {
            (a, b): intervals.paired_difference(values[a], values[b], queries)
            for a, b in combinations(values, 2)
        }
        adjusted: dict[tuple, np.ndarray] = {}
        for track in group["track"].unique():
            pairs = [pair for pair in found if all(who[0] == track and who in competing for who in pair)]
            if pairs:
                table = np.apply_along_axis(intervals.holm, 0, np.array([found[pair][3] for pair in pairs]))
                adjusted |= dict(zip(pairs, table, strict=True))
        for (a, b), (mean, low, high, p) in found.items():
            for at, metric in enumerate(METRICS):
                chances = p[at], adjusted[a, b][at] if (a, b) in adjusted else np.nan
                rows.append((*a, protocol, *b, metric, mean[at], low[at], high[at], *chances))
                rows.append((*b, protocol, *a, metric, 0 - mean[at], 0 - high[at], 0 - low[at], *chances))
    return pd.DataFrame(rows, columns=_WHO + COLUMNS)


def like_best(summary: pd.DataFrame, differences: pd.DataFrame, metric: str) -> list[str]:
    """For each row that competes: `no` if it is surely below its track's best, and otherwise `yes`."""
    competing = summary[~summary["kind"].isin(_APART)].dropna(subset=metric)
    best = competing.sort_values(metric, ascending=False, kind="stable").drop_duplicates(
        ["track", "protocol"]
    )
    against = differences[differences["metric"] == metric].merge(
        best[_WHO].rename(columns={"method": "other"})
    )
    below = set(against.loc[against["p_adjusted"] < intervals.LEVEL, _WHO].itertuples(False, None))
    everyone = summary[_WHO].itertuples(True, None)
    return [
        "" if at not in competing.index else "no" if tuple(who) in below else "yes" for at, *who in everyone
    ]
