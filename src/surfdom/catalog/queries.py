"""Choosing the queries."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from surfdom.catalog.selection import CHAIN, Selection, protein_of
from surfdom.catalog.user_tables import read_user_rows
from surfdom.errors import InputError


def best_queries(
    selection: Selection, families: Mapping[str, Sequence[str]], per_family: int, in_table_order: bool
) -> pd.DataFrame:
    """Each class's best-resolved domains. A user's rows without a resolution keep their order."""
    candidates = selection.candidates
    if in_table_order:
        is_unknown = candidates["resolution"].isna()
        candidates = pd.concat([candidates[~is_unknown], candidates[is_unknown].sort_index()])
    picks = []
    for name, accessions in families.items():
        rows = candidates[candidates["pfam"].isin(accessions)]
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
    with_files = rows[rows["file"] != ""]
    places = {name: Path(name).resolve() for name in {*with_files["file"], *queries["file"]} if name}
    by_entry = dict(iter(rows[rows["pdb_id"].isin(queries["pdb_id"])].groupby("pdb_id")))
    by_place = dict(iter(with_files.groupby(with_files["file"].map(places), sort=False)))
    completed = []
    for query in queries.to_dict("records"):
        known = by_entry.get(query["pdb_id"], rows[:0])
        if query["file"]:  # another file of the same name is another structure
            known = by_place.get(places[query["file"]], known[known["file"] == ""])
        completed.append(_completed(query, known))
    return pd.DataFrame(completed).drop_duplicates([*CHAIN, "start", "end", "ranges", "classes"])


def _completed(query: dict[str, Any], known: pd.DataFrame) -> dict[str, Any]:
    """`known` are the rows of its entry. Where either side names no chain, the file has only one."""
    same_chain = known[known["chain"].isin([query["chain"], ""]) | (not query["chain"])]
    same_family_first = same_chain.sort_values(
        "pfam", key=lambda labels: labels != query["pfam"], kind="stable"
    )
    for column, rows in (("uniprot", same_family_first), ("method", known), ("file", known)):
        query[column] = query[column] or next(filter(None, rows[column]), "")
    if pd.isna(query["resolution"]):
        query["resolution"] = next(iter(known["resolution"].dropna()), query["resolution"])
    return query
