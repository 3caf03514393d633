"""A user's own method: a command or a Python function that is given mesh files."""

import importlib
import os
import re
import runpy
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from surfdom.errors import InputError, ProgramError


def run_command(name: str, command: str, fields: Mapping[str, object], search_path: Sequence[Path]) -> None:
    """No shell takes part, so a path stays one argument whatever it holds."""
    pattern = re.compile("|".join(re.escape(f"{{{field}}}") for field in fields))
    arguments = [
        pattern.sub(lambda found: str(fields[found[0][1:-1]]), word) for word in shlex.split(command)
    ]
    # Python would take its compiled copy of a module for current after an edit that keeps the size and time.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    if "-m" in arguments:
        folders = [os.environ.get("PYTHONPATH"), *map(str, search_path)]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    status = subprocess.run(arguments, stdin=subprocess.DEVNULL, env=environment).returncode
    if status != 0 or not Path(str(fields["output"])).exists():
        problem = f"ended with status {status}" if status else "wrote nothing to {output}"
        raise ProgramError(f"the command of the method {name} {problem}; see logs/compare/")


def call_function(
    function: str, queries: Sequence[Path], collection: Sequence[Path], search_path: Sequence[Path]
) -> np.ndarray:
    source, _, name = function.rpartition(":")
    is_file = source.endswith(".py")
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(Path(source).parent.absolute() if is_file else Path.cwd()))
    sys.path += map(str, search_path)
    names = runpy.run_path(source) if is_file else vars(importlib.import_module(source))
    if not callable(names.get(name)):
        raise InputError(f"{source} has no function {name}")
    matrix = np.asarray(names[name](list(queries), list(collection)), float)
    if matrix.shape != (len(queries), len(collection)) or np.isnan(matrix).any():
        raise InputError(
            f"{function} should return {len(queries)} by {len(collection)} numbers without NaN, "
            f"but gave the shape {matrix.shape} with {np.isnan(matrix).sum()} NaN"
        )
    return matrix
