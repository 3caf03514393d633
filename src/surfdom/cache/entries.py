"""One cached result: a file of arrays and a record, sealed with a checksum."""

import hashlib
import io
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from surfdom.system.files import write_bytes

_RECORD = "record.json"
_SEAL_BYTES = 32


@dataclass(frozen=True, eq=False)
class Entry:
    arrays: dict[str, np.ndarray]
    record: dict[str, Any] = field(default_factory=dict)


def write_entry(path: Path, entry: Entry) -> None:
    stream = io.BytesIO()
    record = np.frombuffer(json.dumps(entry.record).encode(), np.uint8)
    contents: dict[str, Any] = {_RECORD: record, **entry.arrays}
    np.savez(stream, **contents)
    stream.write(_seal(path, stream.getvalue()))
    write_bytes(path, stream.getvalue())


def read_entry(path: Path) -> Entry | None:
    """None if the file is missing, damaged, or another entry under this one's name."""
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return None
    body = content[:-_SEAL_BYTES]
    if content[-_SEAL_BYTES:] != _seal(path, body):
        return None
    with np.load(io.BytesIO(body)) as stored:
        arrays = dict(stored)
    record = json.loads(arrays.pop(_RECORD).tobytes())
    return Entry(arrays, record)


def cached(path: Path, make: Callable[[], Entry]) -> Entry:
    entry = read_entry(path)
    if entry is None:
        entry = make()
        write_entry(path, entry)
    return entry


def _seal(path: Path, body: bytes) -> bytes:
    digest = hashlib.sha256(path.name.encode())
    digest.update(body)
    return digest.digest()
