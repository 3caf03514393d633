"""The first stage: from a coordinate file to one chain with all its heavy atoms."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from surfdom.errors import InputError
from surfdom.preparation.product import Atoms
from surfdom.structure.choosing import Part
from surfdom.structure.clean import CleaningSettings, clean
from surfdom.structure.read import parse_entry, read_content
from surfdom.structure.repair import repair

FAR = 500.0  # Å


@dataclass(frozen=True)
class Source:
    file: str
    chain: str | None = None
    residues: str | None = None
    assembly: str | None = None
    sha256: str | None = None  # what the uncompressed content must be, if that is known


def run(given: Mapping[str, Any], time_limit_s: float, **settings: Any) -> Atoms:
    source = Source(**given)
    content = read_content(Path(source.file))
    checksum = hashlib.sha256(content).hexdigest()
    if source.sha256 not in (None, checksum):
        raise InputError(f"{source.file}: it changed while it was in use; run the command again")
    part = Part(source.chain, source.residues, source.assembly)
    chain_id, cleaned, changes = clean(parse_entry(content), part, CleaningSettings(**settings))
    origin = _working_origin(cleaned.coordinates)
    repaired = repair(cleaned.shifted(-origin), settings["max_rebuilt_share"])
    record = {
        "chain": chain_id,
        "rebuilt_atoms": len(repaired.atom_names) - len(cleaned.atom_names),
        **asdict(changes),
        "file_sha256": checksum,
        "atoms_sha256": hashlib.sha256(cleaned.pdb_text().encode()).hexdigest(),
    }
    return Atoms(repaired, origin, record)


def _working_origin(coordinates: np.ndarray) -> np.ndarray:
    """Programs misread far coordinates, so those are moved to the origin and back.

    Others stay put: how pdb2pqr turns a methyl group depends on rounding, and so on the frame.
    """
    if np.abs(coordinates).max() < FAR:
        return np.zeros(3)
    return np.round((coordinates.min(axis=0) + coordinates.max(axis=0)) / 2)
