"""Today's PDB: SIFTS's Pfam mapping, with the wwPDB's indices of resolution and method."""

import io
import re
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from surfdom.catalog.ids import entry_id
from surfdom.catalog.rows import archive_text, as_rows
from surfdom.errors import InputError

_NAMES = {"PDB": "pdb_id", "CHAIN": "chain", "PFAM_ACCESSION": "pfam", "UNIPROT_ACCESSION": "uniprot"}
_ENDS = [
    name.format(end)
    for end in ("START", "END")
    for name in ("PDB_{}", "AUTH_PDBRES_{}", "AUTH_PDBRES_{}_INS_CODE")
]


def read_sifts(mapping: Path, resolutions: Path, methods: Path, accessions: Collection[str]) -> pd.DataFrame:
    text = re.sub(r"\A(#.*\n)+", "", archive_text(mapping))
    try:
        table = pd.read_csv(
            io.StringIO(text), sep="\t", usecols=[*_NAMES, *_ENDS], dtype=str, na_filter=False
        )
    except ValueError as error:
        raise InputError(f"{mapping}: not SIFTS's pdb_pfam_mapping table ({error})") from None
    table = (
        table[table["PFAM_ACCESSION"].isin(accessions)].replace(["None", "null"], "").rename(columns=_NAMES)
    )
    table["pdb_id"] = table["pdb_id"].map(entry_id)
    for end in ("START", "END"):
        # An unobserved end has no author number, only its position along the deposited sequence.
        author = table[f"AUTH_PDBRES_{end}"]
        label = author + table[f"AUTH_PDBRES_{end}_INS_CODE"].str.strip()
        table[end.lower()] = label.where(author != "", "seq" + table[f"PDB_{end}"])

    best: dict[str, float] = {}
    for entry, value in re.findall(r"^(\w+)\s*;[ \t]*(\d+\.?\d*)", archive_text(resolutions), re.MULTILINE):
        if float(value) > 0:
            best[entry_id(entry)] = min(float(value), best.get(entry_id(entry), float("inf")))
    kinds = re.findall(r"^(\w+)\t\S+\t(\S+)", archive_text(methods), re.MULTILINE)
    for path, found in ((resolutions, best), (methods, kinds)):
        if not found:
            raise InputError(f"{path}: no entries; this is not the wwPDB's index")
    method = {entry_id(entry): kind for entry, kind in kinds}
    return as_rows(table.assign(resolution=table["pdb_id"].map(best), method=table["pdb_id"].map(method)))
