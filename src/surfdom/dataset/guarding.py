"""What `--out` may not replace: the command's own inputs, a part of a build, and a secret key."""

from collections.abc import Iterable
from pathlib import Path

from surfdom.dataset import results
from surfdom.dataset.folders import is_dataset_file, is_results, stored_manifest
from surfdom.errors import InputError


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    read = {_identity(path) for path in inputs if path is not None and path.exists()}
    for path in outputs:
        if path.is_dir():
            raise InputError(f"{path} is a folder, but a file is to be written there")
        if path.exists() and _identity(path) in read:
            raise InputError(f"{path} is one of the command's inputs; write the output elsewhere")
        if _is_part_of_build(path.resolve()):
            raise InputError(f"{path} is part of a build; write the output elsewhere")
        if _is_key(path):
            raise InputError(f"{path}: a key is never overwritten, since its archive is useless without it")


def _identity(path: Path) -> tuple[int, int]:
    return path.stat().st_dev, path.stat().st_ino


def _is_part_of_build(path: Path) -> bool:
    for folder in path.parents[:4]:
        name = path.relative_to(folder).as_posix()
        if is_dataset_file(name) and stored_manifest(folder) is not None:
            return True
        is_a_methods = name.startswith(("matrices/", "models/")) and path.exists()
        if (name in results.FIXED_NAMES or is_a_methods) and is_results(folder):
            return True
    return False


def _is_key(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return b"blind_id" in stream.read(1000).lower()
