"""A user's own method: a command or a Python function that is given mesh files."""

import importlib
import runpy
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from surfdom.errors import InputError, ProgramError


def named_files(entry: Mapping[str, Any]) -> list[str]:
    """The files that a method's entry mentions, so that an edit to one reruns it."""
    words = _words(entry) if "command" in entry else [entry["function"].rpartition(":")[0]]
    return [word for word in words if "{" not in word and len(word) < 256 and Path(word).is_file()]


def run_command(entry: Mapping[str, Any], fields: Mapping[str, object]) -> None:
    """No shell takes part, so a path stays one argument whatever it holds."""
    arguments = _words(entry)
    for name, value in fields.items():
        arguments = [argument.replace(f"{{{name}}}", str(value)) for argument in arguments]
    status = subprocess.run(arguments, stdin=subprocess.DEVNULL).returncode
    if status != 0 or not Path(str(fields["output"])).exists():
        problem = f"ended with status {status}" if status else "wrote nothing to {output}"
        raise ProgramError(f"the command of the method {entry['name']} {problem}; see logs/compare/")


def call_function(
    entry: Mapping[str, Any], queries: Sequence[Path], collection: Sequence[Path]
) -> np.ndarray:
    source, _, name = entry["function"].rpartition(":")
    is_file = source.endswith(".py")
    sys.path.insert(0, str(Path(source).parent.absolute() if is_file else Path.cwd()))
    names = runpy.run_path(source) if is_file else vars(importlib.import_module(source))
    if not callable(names.get(name)):
        raise InputError(f"{source} has no function {name}")
    matrix = np.asarray(names[name](list(queries), list(collection)), float)
    if matrix.shape != (len(queries), len(collection)) or np.isnan(matrix).any():
        raise InputError(
            f"{entry['function']} should return {len(queries)} by {len(collection)} numbers without NaN, "
            f"but gave the shape {matrix.shape} with {np.isnan(matrix).sum()} NaN"
        )
    return matrix


def _words(entry: Mapping[str, Any]) -> list[str]:
    try:
        return shlex.split(entry["command"])
    except ValueError as error:
        raise InputError(f"custom_methods: the command of {entry['name']}: {error}") from None
