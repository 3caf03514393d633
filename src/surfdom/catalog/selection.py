"""The selection rule: the best-resolved chain of each protein in each family."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from surfdom.errors import InputError

CHAIN = ["pdb_id", "chain", "assembly"]
_BEST_FIRST = ["resolution", *CHAIN]


@dataclass(frozen=True, eq=False)
class Selection:
    candidates: pd.DataFrame  # the families' rows that have a resolution, best first
    chosen: pd.DataFrame
    dropped: pd.DataFrame  # pdb_id, chain, reason

    def counts(self) -> dict[str, int]:
        return {
            "rows with a resolution": len(self.candidates),
            "best per family and protein": len(self.chosen),
        }


def protein_of(rows: pd.DataFrame) -> pd.Series:
    """The UniProt accession. A chain without one counts as a protein of its own."""
    return rows["uniprot"].where(
        rows["uniprot"] != "", rows["pdb_id"] + " " + rows["chain"] + " " + rows["assembly"]
    )


def select(rows: pd.DataFrame, accessions: Sequence[str], nmr_resolution: float, own_list: bool) -> Selection:
    """In a user's `own_list`, a row that names no method needs no resolution: it may be a predicted model."""
    rows = rows[rows["pfam"].isin(accessions)]
    is_nmr = rows["method"].str.contains("nmr", case=False)
    rows = rows.assign(resolution=rows["resolution"].mask(is_nmr, nmr_resolution))
    usable = rows["resolution"].notna()
    if own_list:
        usable |= ~rows["method"].str.contains("ray|diffraction|electron|^em$|cryo|neutron", case=False)
        usable |= not (rows["resolution"].notna() & ~is_nmr).any()
    candidates = rows[usable].sort_values(_BEST_FIRST, kind="stable")
    protein = protein_of(candidates)
    chosen = candidates[~pd.concat([candidates["pfam"], protein], axis=1).duplicated()]

    groups = candidates.groupby([candidates["pfam"], protein])
    winners = groups["pdb_id"].transform("first") + " " + groups["chain"].transform("first")
    duplicates = candidates.assign(
        reason="duplicate: " + protein + " is represented in " + candidates["pfam"] + " by " + winners
    )
    dropped = pd.concat([rows[~usable].assign(reason="no resolution"), duplicates])
    dropped = dropped[~_chain_index(dropped).isin(_chain_index(chosen))].drop_duplicates(CHAIN)
    return Selection(candidates, chosen.sort_values(["pfam", "uniprot", *CHAIN]), dropped[[*CHAIN, "reason"]])


def check_families_found(selection: Selection, families: Mapping[str, Sequence[str]], key: str) -> None:
    found = set(selection.chosen["pfam"])
    for name, accessions in families.items():
        for accession in accessions:
            if accession not in found:
                which = name if name == accession else f"{name} ({accession})"
                raise InputError(f"{key}: the catalog has no usable row for the family {which}")


def merge_chains(
    selection: Selection, families: Mapping[str, Sequence[str]], unit: str = "chain"
) -> pd.DataFrame:
    """One row per chosen chain, labelled with every family that the chain carries.

    With the unit `domain`, one row for each copy of a family on the chain that was chosen for that family.
    """
    carried = selection.candidates[_chain_index(selection.candidates).isin(_chain_index(selection.chosen))]
    if unit == "domain":
        carried = carried.merge(selection.chosen[[*CHAIN, "pfam"]].drop_duplicates())

    def classes(accessions: pd.Series) -> str:
        present = set(accessions)
        return ";".join(name for name, members in families.items() if present.intersection(members))

    return carried.groupby(CHAIN + ["start", "end", "ranges"] * (unit == "domain"), as_index=False).agg(
        classes=("pfam", classes),
        uniprot=("uniprot", lambda accessions: ";".join(sorted(set(accessions) - {""}))),
        method=("method", "first"),
        resolution=("resolution", "first"),
        file=("file", "max"),
    )


def _chain_index(rows: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(rows[CHAIN])
