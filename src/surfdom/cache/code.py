"""A digest of the code behind a result: our modules, all that they import, and the libraries' versions."""

import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from surfdom.cache.imports import follow_imports, module_files
from surfdom.system.files import sha256, short_digest
from surfdom.system.install import PACKAGE

# What is installed for an import, where that is not just its own name.
_DISTRIBUTIONS = {
    "Bio": ("biopython",),
    "numba": ("numba", "llvmlite"),
    "pdb2pqr": ("pdb2pqr", "propka"),
    "skimage": ("scikit-image",),
    "sklearn": ("scikit-learn",),
    "yaml": ("pyyaml",),
}


@cache
def library_version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def library_versions(imported: Iterable[str]) -> dict[str, str | None]:
    packages = (package for package in imported if package not in sys.stdlib_module_names)
    names = (name for package in packages for name in _DISTRIBUTIONS.get(package, (package,)))
    return {name: library_version(name) for name in names}


@cache
def code_digest(*modules: str) -> str:
    starts = [file for module in modules for file in module_files(module, [PACKAGE.parent])]
    files, imported = follow_imports(starts, [PACKAGE.parent], only=PACKAGE.name)
    data = [path for folder in {file.parent for file in files} for path in _data_files(folder)]
    checksums = {path.relative_to(PACKAGE).as_posix(): sha256(path) for path in (*files, *data)}
    return short_digest([checksums, library_versions(imported), sys.version_info[:2]])


def _data_files(package: Path) -> list[Path]:
    """A model or a template belongs to the modules beside it."""
    return [*package.glob("*.json"), *package.glob("*.safetensors"), *package.glob("templates/*")]
