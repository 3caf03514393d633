"""The versions of the programs and libraries that shape a dataset."""

import re
import tempfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from surfdom import __version__
from surfdom.system.files import sha256
from surfdom.system.programs import Program

LIBRARIES = (
    "biopython",
    "pdbfixer",
    "openmm",
    "pdb2pqr",
    "propka",
    "scikit-image",
    "pymeshlab",
    "numpy",
)


def library_version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def program_version(program: Program) -> str | None:
    """APBS's own version. The others do not tell theirs, so their checksum stands in."""
    path = program.find()
    if path is None:
        return None
    if program.name == "apbs":
        with tempfile.TemporaryDirectory() as scratch:
            match = re.search(r"APBS (\d[\w.]*)", program.run(["--version"], Path(scratch), 60))
        if match:
            return match[1]
    return f"sha256:{sha256(path)[:12]}"


def versions(programs: Sequence[Program]) -> dict[str, str | None]:
    libraries = {name: library_version(name) for name in LIBRARIES}
    return {"surfdom": __version__, **libraries, **{p.name: program_version(p) for p in programs}}
