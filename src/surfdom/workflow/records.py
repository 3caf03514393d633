"""What finished steps have left on disk, read once however often Snakemake asks."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from surfdom.system.files import read_json
from surfdom.workflow import paths


def stored(name: str) -> Any:
    """The content of a JSON file, or an empty mapping while its step has not run."""
    try:
        status = Path(name).stat()
    except FileNotFoundError:
        return {}
    return _read(name, status.st_ino, status.st_mtime_ns)


def fetched_structure(key: str) -> dict[str, Any]:
    return stored(paths.FETCHED.format(set="datasets")).get(key) or stored(
        paths.FETCHED.format(set="training")
    ).get(key, {})


@lru_cache(16)
def _read(name: str, *_version: int) -> Any:
    return read_json(Path(name))
