"""Which items of the collection are a query's own protein."""

from collections import defaultdict

from surfdom.dataset.folders import ROLES, Role
from surfdom.dataset.layout import Dataset


def own_items(dataset: Dataset) -> list[list[int]]:
    """For each query, the rows that share a UniProt accession with it.

    Where either has none, or they have one name, one's sequence must contain the other's. A name alone
    counts only without sequences, since two files of one name may be different proteins.
    """
    asked, items = (
        [set(text.split(";")) - {""} for text in dataset.table(role)["uniprot"]] for role in ROLES
    )
    rows_of = defaultdict(list)
    for row, accessions in enumerate(items):
        for accession in accessions:
            rows_of[accession].append(row)
    found = [{row for accession in accessions for row in rows_of[accession]} for accessions in asked]
    unnamed = [row for row, accessions in enumerate(items) if not accessions]
    ours, theirs = (_marks(dataset, role) for role in ROLES)
    rows_named = defaultdict(list)
    for row, (_, name) in enumerate(theirs):
        rows_named[name].append(row)
    for rows, accessions, query in zip(found, asked, ours, strict=True):
        candidates = [*unnamed, *rows_named[query[1]]] if accessions else range(len(items))
        rows.update(row for row in candidates if _are_one(query, theirs[row]))
    return [sorted(rows) for rows in found]


def _marks(dataset: Dataset, role: Role) -> list[tuple[str, str]]:
    table = dataset.table(role)
    return list(zip(dataset.sequences(role), table["pdb_id"] + " " + table["chain"], strict=True))


def _are_one(query: tuple[str, str], item: tuple[str, str]) -> bool:
    (ours, our_name), (theirs, their_name) = query, item
    return (ours in theirs or theirs in ours) if ours and theirs else our_name == their_name
