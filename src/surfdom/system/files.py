"""Reading text, writing whole files or none, and naming files."""

import gzip
import hashlib
import json
import re
import secrets
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from surfdom.errors import InputError

MAX_LINES = 5_000_000
_LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
GZIP_MAGIC = b"\x1f\x8b"
STRUCTURE_ENDING = re.compile(r"\.(pdb\d*|ent|cif|mmcif)(\.gz)?$", re.IGNORECASE)


def is_url(text: str) -> bool:
    return text.startswith(("http://", "https://"))


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary name with the same suffix, which becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{secrets.token_hex(16)}{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        if error.filename is None or str(partial) in (error.filename, error.filename2):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def scratch_folder(inside: Path | None = None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="surfdom-", dir=inside) as name:
        yield Path(name)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic_path(path) as partial:
        partial.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def check_size(path: Path, limit_mb: int) -> None:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > limit_mb * 10**6:
        raise InputError(f"{path}: larger than the limit of {limit_mb} MB")


def check_lines(text: str, limit: int = MAX_LINES) -> str:
    """Raises ValueError. A list of very many short lines takes many times the memory of their file."""
    if len(text) > limit and any(text.count(mark) > limit for mark in _LINE_BREAKS):
        raise ValueError(f"more than the limit of {limit:,} lines")
    return text


def read_text(path: Path, limit_mb: int = 500) -> str:
    check_size(path, limit_mb)
    try:
        return check_lines(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text (byte {error.start}); save it as UTF-8") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: not valid JSON ({error})") from None


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def file_name(text: str) -> str:
    """Turn any text into one harmless path component. Different texts give different names."""
    return re.sub(r"[^A-Za-z0-9_-]|^-", lambda match: f"+{ord(match[0]):x}+", text)


@contextmanager
def open_uncompressed(path: Path) -> Iterator[Any]:
    """Raises ValueError, with the cause, if it is a damaged gzip file."""
    with path.open("rb") as raw:
        try:
            yield gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(GZIP_MAGIC) else raw
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"damaged gzip stream ({error})") from None


def read_uncompressed(path: Path, limit_mb: int) -> bytes:
    """A file's bytes, unzipped if need be. Raises ValueError, with the cause, if damaged or too large."""
    with open_uncompressed(path) as stream:
        content = stream.read(limit_mb * 10**6 + 1)
    if len(content) > limit_mb * 10**6:
        raise ValueError(f"larger than the limit of {limit_mb} MB uncompressed")
    return content


def short_digest(value: Any) -> str:
    """A name for any value that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=int).encode()).hexdigest()[:16]


def structure_stem(name: str) -> str:
    """A coordinate file's name without its folder and its endings."""
    return STRUCTURE_ENDING.sub("", Path(name).name)
