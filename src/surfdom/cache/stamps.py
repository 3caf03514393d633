"""Telling whether a file is still what it was, without reading it if it was never touched."""

from pathlib import Path
from typing import TypedDict

from surfdom.system.files import sha256


class Stamp(TypedDict):
    sha256: str
    status: list[int]


def stamp(path: Path) -> Stamp:
    return {"status": _status(path), "sha256": sha256(path)}


def is_unchanged(path: Path, earlier: Stamp) -> bool:
    return path.is_file() and (_status(path) == earlier["status"] or sha256(path) == earlier["sha256"])


def _status(path: Path) -> list[int]:
    """No program can set the change time back, as it can the modification time."""
    found = path.stat()
    return [found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns]
