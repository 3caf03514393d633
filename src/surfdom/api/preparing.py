"""Preparing one structure outside a build."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from surfdom.config.layers import cleaning_settings, merged, preparation_settings
from surfdom.dataset.guarding import check_outputs
from surfdom.datatypes.residues import tidy_ranges
from surfdom.errors import InputError, StructureError
from surfdom.preparation.prepared import Prepared, prepare_in_memory
from surfdom.preparation.status import OUTPUTS, STATUS, note_failure


def prepare(
    file: str | Path,
    chain: str | None = None,
    residues: str | None = None,
    shape_only: bool = False,
    settings: Mapping[str, Any] | None = None,
    *,
    assembly: str | int | None = None,
    min_plddt: float | None = None,
    keep_metals: bool | None = None,
) -> Prepared:
    """The surface of chains, or of `residues` such as "421-499". `settings` has a configuration's keys."""
    config = preparation_settings([], merged([settings or {}, cleaning_settings(min_plddt, keep_metals)]))
    if shape_only:
        config["tracks"] = ["shape"]
    part = {
        "chain": chain,
        "residues": tidy_ranges(residues),
        "assembly": None if assembly is None else str(assembly),
    }
    if not Path(file).is_file():
        raise InputError(f"{file}: no such file")
    try:
        return prepare_in_memory({"file": str(file), **part}, config)
    except StructureError as error:
        raise StructureError(error.stage, f"{file}: {error.reason}") from None


def prepare_into(
    folder: Path,
    file: Path,
    chain: str | None,
    residues: str | None,
    shape_only: bool,
    settings: Mapping[str, Any],
    assembly: str | None = None,
) -> Prepared:
    """A failure is recorded in `status.json`, unless the folder holds an earlier result, which is kept."""
    check_outputs([folder / name for name in (STATUS, *OUTPUTS)], [file])
    try:
        prepared = prepare(file, chain, residues, shape_only, settings, assembly=assembly)
    except StructureError as error:
        note_failure(folder, error.stage, error.reason)
        raise
    prepared.save(folder, settings.get("ply_format") == "ascii")
    return prepared
