"""Showing a search as it runs, and its hits."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TimeRemainingColumn

from surfdom.methods import runner

_MAX_QUERIES = 20
_FORMATS = {"dissimilarity": "{:.4f}", "p_value": "{:.1e}", "e_value": "{:.2g}", "matched_share": "{:.0%}"}


@contextmanager
def progress_bars() -> Iterator[runner.Progress]:
    """Bars on a terminal, and a line for each quarter of a step in a log."""
    columns = ("{task.description:<10}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    tasks: dict[str, TaskID] = {}
    quarters = set()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bars:

        def show(step: str, done: int, total: int) -> None:
            if step not in tasks:
                tasks[step] = bars.add_task(step)
            bars.update(tasks[step], completed=done, total=total)
            if bars.disable and total > 1 and (step, 4 * done // total) not in quarters:
                quarters.add((step, 4 * done // total))
                print(f"{step}: {done} of {total}", file=sys.stderr)

        yield show


def hit_lines(table: pd.DataFrame, top: int) -> list[str]:
    """With many queries, each gets fewer lines."""
    shown, count = [name for name in _FORMATS if name in table], table["query"].nunique()
    lines = []
    for query, rows in list(table.groupby("query", sort=False))[:_MAX_QUERIES]:
        lines += [f"{query}"] * (count > 1)
        lines.append("rank" + "".join(f"{name:>15}" for name in shown) + "  target")
        for rank, row in enumerate(rows.head(top if count <= 3 else min(top, 3)).to_dict("records"), 1):
            label = f"  ({row['label']})" if row.get("label") else ""
            numbers = "".join(
                f"{'-' if pd.isna(row[name]) else _FORMATS[name].format(row[name]):>15}" for name in shown
            )
            lines.append(f"{rank:4}{numbers}  {row['target']}{label}  {row.get('ranges', '')}".rstrip())
    return lines + [f"and {count - _MAX_QUERIES} more queries"] * (count > _MAX_QUERIES)
