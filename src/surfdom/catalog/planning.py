"""From a configuration to the plan of the benchmark, or of the training set."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from surfdom.catalog.lock import locked_plan
from surfdom.catalog.pfam import read_pfam
from surfdom.catalog.plan import Item, Plan
from surfdom.catalog.queries import best_queries, listed_queries
from surfdom.catalog.selection import CHAIN, Selection, check_families_found, merge_chains, select
from surfdom.catalog.sifts import read_sifts
from surfdom.catalog.user_tables import read_user_rows
from surfdom.errors import InputError
from surfdom.system.files import sha256

Config = Mapping[str, Any]
Families = dict[str, list[str]]


def plan_benchmark(config: Config) -> tuple[Plan, pd.DataFrame]:
    """The plan, and the catalog rows that were selected for it."""
    if config["catalog"]["source"] == "lock":
        plan = locked_plan(Path(config["catalog"]["files"][0]))
        return plan, _listed(plan)
    rows, families = _read_catalog(config, [])
    selection = _select(config, rows, families, "families")
    composites = {composite["name"]: composite["of"] for composite in config["composites"]}
    for name, members in composites.items():
        if name in families or not set(members) <= set(families):
            raise InputError(f"composites: {name} must have a name of its own, and only families as members")
    items = _items("queries", _queries(config, rows, selection, families))
    items += _items("collection", merge_chains(selection, families, config["collection"]["unit"]))
    plan = _plan(config, items, families, selection, int(rows["pfam"].isin(_accessions(families)).sum()))
    return replace(plan, composites=composites), selection.chosen.drop(columns=["fold", "file"])


def plan_training(config: Config) -> tuple[Plan, pd.DataFrame]:
    """Like the benchmark, but without queries and without any of the benchmark's proteins."""
    if config["catalog"]["source"] == "lock":
        plan = locked_plan(Path(config["catalog"]["files"][0]), is_training=True)
        return plan, _listed(plan)
    if config["training"]["table"]:
        plan = _listed_training(Path(config["training"]["table"]), plan_benchmark(config)[0])
        return plan, _listed(plan)
    accessions = config["training"]["families"]
    rows, benchmark = _read_catalog(config, accessions)
    in_benchmark = rows["pfam"].isin(_accessions(benchmark))
    taken = [rows[in_benchmark]]
    if config["queries"]["table"]:
        taken.append(listed_queries(Path(config["queries"]["table"]), rows, benchmark))
    used = pd.concat(taken)
    overlaps = rows["uniprot"].isin(set(used["uniprot"]) - {""})
    overlaps |= pd.MultiIndex.from_frame(rows[CHAIN]).isin(pd.MultiIndex.from_frame(used[CHAIN]))
    in_training = rows["pfam"].isin(accessions)

    families = {accession: [accession] for accession in accessions}
    selection = _select(config, rows[~overlaps], families, "training.families")
    ranks = selection.chosen.sort_values(["resolution", *CHAIN]).groupby("pfam").cumcount()
    kept = ranks.loc[selection.chosen.index] < config["training"]["per_family"]
    dropped = [
        rows[in_training & overlaps].assign(reason="the protein also carries a benchmark family"),
        selection.chosen[~kept].assign(reason="beyond training.per_family"),
        selection.dropped,
    ]
    selection = Selection(
        selection.candidates, selection.chosen[kept], pd.concat(dropped).drop_duplicates(CHAIN)
    )
    items = _items("collection", merge_chains(selection, families))
    return _plan(config, items, families, selection, int(in_training.sum())), selection.chosen.drop(
        columns=["fold", "file"]
    )


def _listed_training(table: Path, benchmark: Plan) -> Plan:
    """Each row is a domain. A fold goes whole if the benchmark has one of its labels or proteins."""
    rows = read_user_rows(table).drop_duplicates([*CHAIN, "start", "end", "ranges"])
    rows["fold"] = rows["fold"].where(rows["fold"] != "", rows["pfam"])
    scored = [label for name, members in benchmark.classes.items() for label in (name, *members)]
    # SCOPe's and CATH's labels begin with their fold's.
    lineages = {label.rsplit(".", cut)[0] for label in scored for cut in range(label.count(".") + 1)}
    proteins = {accession for item in benchmark.items for accession in item.uniprot.split(";")} - {""}
    is_scored = rows["fold"].isin(lineages) | rows["pfam"].isin(lineages) | rows["uniprot"].isin(proteins)
    is_dropped = rows["fold"].isin(rows["fold"][is_scored])
    kept = rows[~is_dropped]
    if kept["pfam"].nunique() < 2:
        raise InputError(
            f"{table}: fewer than two classes are left to train on, outside the folds that are scored"
        )
    dropped = rows[is_dropped].assign(stage="selection", reason="its fold is among those that are scored")
    return Plan(
        _items("collection", kept.assign(classes=kept["pfam"])),
        {label: [label] for label in kept["pfam"]},
        {},
        {name: dropped[name].tolist() for name in ("pdb_id", "chain", "stage", "reason")},
        {"rows of the table": len(rows), "outside the scored folds": len(kept)},
        {"source": "table", "files": {table.name: sha256(table)}},
    )


def _listed(plan: Plan) -> pd.DataFrame:
    chains = [vars(item) for item in plan.items if item.role == "collection"]
    return pd.DataFrame(chains)[["classes", "uniprot", "pdb_id", "chain", "resolution"]]


def _read_catalog(config: Config, training: Sequence[str]) -> tuple[pd.DataFrame, Families]:
    """The rows of the benchmark's and the `training` families, and the benchmark's classes."""
    catalog = config["catalog"]
    files = [Path(file) for file in catalog["files"]]
    families = {family["name"]: family["pfam"] for family in config["families"] or []}
    wanted = {*_accessions(families), *training}
    if catalog["source"] == "pfam":
        return read_pfam(files[0], files[1], wanted), families
    if catalog["source"] == "sifts":
        return read_sifts(files[0], files[1], files[2], wanted), families
    rows = read_user_rows(files[0])
    if not families:
        labels = rows["pfam"].drop_duplicates()
        clashing = labels[labels.str.casefold().duplicated(keep=False)].tolist()
        if clashing:
            raise InputError(f"{files[0]}: the labels {', '.join(clashing)} differ only in letter case")
        families = {label: [label] for label in labels if label not in config["training"]["families"]}
    return rows, families


def _select(config: Config, rows: pd.DataFrame, families: Families, key: str) -> Selection:
    catalog = config["catalog"]
    selection = select(rows, _accessions(families), catalog["nmr_resolution"], catalog["source"] == "table")
    check_families_found(selection, families, key)
    return selection


def _queries(config: Config, rows: pd.DataFrame, selection: Selection, families: Families) -> pd.DataFrame:
    if not config["queries"]["table"]:
        is_own = config["catalog"]["source"] == "table"
        return best_queries(selection, families, config["queries"]["per_family"], in_table_order=is_own)
    return listed_queries(Path(config["queries"]["table"]), rows, families)


def _accessions(families: Families) -> list[str]:
    return [accession for members in families.values() for accession in members]


def _items(role: str, table: pd.DataFrame) -> list[Item]:
    records = table.drop(columns="pfam", errors="ignore").to_dict("records")
    return [Item(role, **{key: value for key, value in row.items() if pd.notna(value)}) for row in records]


def _plan(
    config: Config, items: list[Item], families: Families, selection: Selection, row_count: int
) -> Plan:
    dropped = selection.dropped.sort_values(CHAIN).assign(stage="selection")[
        ["pdb_id", "chain", "stage", "reason"]
    ]
    files = {path.name: sha256(path) for path in map(Path, config["catalog"]["files"])}
    counts = {"catalog rows of the families": row_count, **selection.counts()}
    inputs = {"source": config["catalog"]["source"], "files": files}
    return Plan(items, families, {}, {name: dropped[name].tolist() for name in dropped}, counts, inputs)
