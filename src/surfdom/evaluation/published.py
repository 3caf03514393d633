"""The figures that the paper printed."""

import numpy as np
import pandas as pd

from surfdom.evaluation.statistics import class_mean
from surfdom.formats.tables import read_tsv
from surfdom.system.install import RESOURCES

PUBLISHED_METRICS = {"NN": "nn", "FT": "first_tier", "ST": "second_tier", "RR": "mrr"}
OUR_METHOD = {
    "3DZD": "3dzd-net",
    "ProteinNet": "proteinnet",
    "APPFD": "appfd",
    "PWKSM": "pwksm",
    "DGCNN": "dgcnn",
}
# The accessions behind the paper's classes and composites.
ACCESSIONS = {
    "SH3": {"PF00018"},
    "SH3_2": {"PF07653"},
    "SH2": {"PF00017"},
    "PDZ": {"PF00595"},
    "PDZ_6": {"PF17820"},
    "m50": {"PF02163"},
    "STAT": {"PF02864"},
    "zf-C2H2": {"PF00096"},
    "PHD": {"PF00628"},
    "Bromodomain": {"PF00439"},
    "SH3-like": {"PF00018", "PF07653"},
    "PDZ-like": {"PF00595", "PF17820"},
}
_FOLDER = RESOURCES / "shrec2021"


def published_per_class() -> pd.DataFrame:
    """Tables C.7 to D.14: track, method, class, size, and a column per metric."""
    table = read_tsv(_FOLDER / "published_per_class.tsv", ["class_size", "value"])
    table = table.rename(columns={"dataset": "track", "class_size": "size"})
    wide = table.pivot_table("value", ["track", "method", "class", "size"], "metric", sort=False)
    return wide.rename(columns=PUBLISHED_METRICS).rename_axis(columns=None).reset_index()


def printed_summary() -> pd.DataFrame:
    """Tables 4 and 5."""
    return read_tsv(_FOLDER / "published_summary.tsv", list(PUBLISHED_METRICS.values()))


def recomputed_summary() -> pd.DataFrame:
    """Tables 4 and 5 as they follow from the per-class tables."""
    metrics = list(PUBLISHED_METRICS.values())
    table = published_per_class()
    table = table[[len(ACCESSIONS[name]) == 1 for name in table["class"]]]
    rows = [
        [*who, *class_mean(np.asarray(group[metrics]), group["class"].tolist())]
        for who, group in table.groupby(["track", "method"], sort=False)
    ]
    return pd.DataFrame(rows, columns=["track", "method", *metrics])


def errata() -> pd.DataFrame:
    return read_tsv(_FOLDER / "errata.tsv")
