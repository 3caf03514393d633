"""A table as the templates take it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Cell:
    text: str
    note: str = ""
    shade: float | None = None  # from 0 to 1
    style: str = ""
    interval: tuple[float, float] | None = None
    hint: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


def plain(title: str, frame: pd.DataFrame) -> Table:
    def cell(value: Any) -> Cell:
        if isinstance(value, str):
            return Cell(value, style="text")
        return Cell("–" if pd.isna(value) else f"{value:,.1f}" if isinstance(value, float) else f"{value:,}")

    return Table(title, list(frame.columns), [list(map(cell, row)) for row in frame.itertuples(index=False)])


def score(value: Any) -> Cell:
    return Cell("–") if pd.isna(value) else Cell(f"{value:.3f}", shade=value)
