"""The files behind a user's own method: finding them, and noticing an edit."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from surfdom.cache.code import library_versions
from surfdom.cache.imports import follow_imports, module_files
from surfdom.errors import InputError
from surfdom.system.files import sha256, short_digest


def locate_files(entry: dict[str, Any], bases: Sequence[Path]) -> None:
    """A file that is not in the working directory may be in one of `bases`, like any other path."""
    entry["search_path"] = [str(base.absolute()) for base in bases]
    if "function" in entry:
        source, _, name = entry["function"].rpartition(":")
        if source.endswith(".py"):
            entry["function"] = f"{_found(source, bases)}:{name}"
        if not _python_files(entry) and source.partition(".")[0] not in sys.modules:
            raise InputError(f"custom_methods: {source}, of the method {entry['name']}, was not found")
        return
    try:
        program, *arguments = shlex.split(entry["command"])
    except ValueError as error:
        raise InputError(f"custom_methods: the command of {entry['name']}: {error}") from None
    words = [program if shutil.which(program) else _found(program, bases)]
    for option, mark, value in map(_split_option, arguments):
        words.append(option + mark + _found(value, bases))
    entry["command"] = shlex.join(words)


def custom_digest(entry: Mapping[str, Any]) -> str:
    """Of the files that the entry names, and all that the Python ones among them import."""
    starts, named = _python_files(entry), _named_files(entry)
    files, imported = follow_imports(starts, _own_roots(entry))
    # Of an installed package its own modules are followed, but not the libraries beside it.
    for name in _modules(entry):
        files += follow_imports(starts, list(map(Path, sys.path)), only=name.partition(".")[0])[0]
    return short_digest([entry, [sha256(file) for file in (*named, *files)], library_versions(imported)])


def _split_option(word: str) -> tuple[str, str, str]:
    return word.partition("=") if word.startswith("-") and "=" in word else ("", "", word)


def _is_file(name: str | Path) -> bool:
    return os.path.isfile(name)  # noqa: PTH113 (a word too long for a name must not raise)


def _found(name: str, bases: Sequence[Path]) -> str:
    if os.path.lexists(name):
        return name
    return next((str((base / name).absolute()) for base in bases if _is_file(base / name)), name)


def _named_files(entry: Mapping[str, Any]) -> list[Path]:
    if "function" in entry:
        names = [entry["function"].rpartition(":")[0]]
    else:
        program, *arguments = shlex.split(entry["command"])
        names = [shutil.which(program) or program, *(_split_option(word)[2] for word in arguments)]
    return [Path(name) for name in names if _is_file(name)]


def _modules(entry: Mapping[str, Any]) -> list[str]:
    if "function" in entry:
        source = entry["function"].rpartition(":")[0]
        return [] if source.endswith(".py") else [source]
    return [f"{name}.__main__" for flag, name in pairwise(shlex.split(entry["command"])) if flag == "-m"]


def _python_files(entry: Mapping[str, Any]) -> list[Path]:
    roots = [Path.cwd(), *map(Path, sys.path), *map(Path, entry["search_path"])]
    modules = [file for name in _modules(entry) for file in module_files(name, roots)]
    return [*(file for file in _named_files(entry) if file.suffix == ".py"), *modules]


def _own_roots(entry: Mapping[str, Any]) -> list[Path]:
    """Where its imports are looked for, but for the folders of installed libraries."""
    scripts = [file.parent.absolute() for file in _named_files(entry) if file.suffix == ".py"]
    folders = [*scripts, Path.cwd(), *map(Path, sys.path), *map(Path, entry["search_path"])]
    return [folder for folder in folders if not _holds_libraries(folder)]


def _holds_libraries(folder: Path) -> bool:
    return folder.name.endswith("-packages") or folder.is_relative_to(Path(sys.base_prefix, "lib"))
