"""Preparing one structure outside a build."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from surfdom.config.layers import preparation_settings
from surfdom.dataset.guarding import check_outputs
from surfdom.datatypes.residues import ResidueRange
from surfdom.errors import InputError, StructureError
from surfdom.preparation.prepared import Prepared, prepare_in_memory
from surfdom.preparation.status import OUTPUTS, STATUS, note_failure


def prepare(
    file: str | Path,
    chain: str | None = None,
    residues: str | None = None,
    shape_only: bool = False,
    settings: Mapping[str, Any] | None = None,
) -> Prepared:
    """The surface of a chain, or of `residues` such as "421-499". `settings` has a configuration's keys."""
    config = preparation_settings([], settings or {})
    if shape_only:
        config["tracks"] = ["shape"]
    wanted = None if residues is None else str(ResidueRange.parse(residues))
    if not Path(file).is_file():
        raise InputError(f"{file}: no such file")
    try:
        return prepare_in_memory({"file": str(file), "chain": chain, "residues": wanted}, config)
    except StructureError as error:
        raise StructureError(error.stage, f"{file}: {error.reason}") from None


def prepare_into(
    folder: Path,
    file: Path,
    chain: str | None,
    residues: str | None,
    shape_only: bool,
    settings: Mapping[str, Any],
) -> Prepared:
    """A failure is recorded in `status.json`, unless the folder holds an earlier result, which is kept."""
    check_outputs([folder / name for name in (STATUS, *OUTPUTS)], [file])
    try:
        prepared = prepare(file, chain, residues, shape_only, settings)
    except StructureError as error:
        note_failure(folder, error.stage, error.reason)
        raise
    prepared.save(folder, settings.get("ply_format") == "ascii")
    return prepared
