"""Choosing the queries."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from surfdom.catalog.selection import CHAIN, Selection, protein_of
from surfdom.catalog.user_tables import read_user_rows
from surfdom.errors import InputError


def best_queries(
    selection: Selection, families: Mapping[str, Sequence[str]], per_family: int
) -> pd.DataFrame:
    """The domains of each class's best-resolved proteins."""
    picks = []
    for name, accessions in families.items():
        rows = selection.candidates[selection.candidates["pfam"].isin(accessions)]
        picks.append(rows[~protein_of(rows).duplicated()].head(per_family).assign(classes=name))
    return pd.concat(picks)


def listed_queries(path: Path, rows: pd.DataFrame, families: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """The queries of a table, completed from the catalog's `rows` where these know the chain."""
    queries = read_user_rows(path)
    class_of = {label: name for name, accessions in families.items() for label in (name, *accessions)}
    for query in queries.itertuples():
        if query.pfam not in class_of:
            raise InputError(
                f"{path}: the query {query.pdb_id} is of {query.pfam}, which is not among the configured "
                "families; change `families` or `queries`"
            )
    queries["classes"] = queries["pfam"].map(class_of)
    for column, keys in (("uniprot", CHAIN), ("method", ["pdb_id"]), ("file", ["pdb_id"])):
        known = rows[rows[column] != ""].drop_duplicates(keys)
        found = queries[keys].merge(known, "left", on=keys)[column].fillna("")
        queries[column] = queries[column].where(queries[column] != "", found)
    resolutions = rows.groupby("pdb_id")["resolution"].first()
    queries["resolution"] = queries["resolution"].fillna(queries["pdb_id"].map(resolutions))
    return queries.drop_duplicates([*CHAIN, "start", "end", "classes"])
