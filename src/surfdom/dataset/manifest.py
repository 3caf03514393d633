"""A dataset's manifest: writing it, and checking the files against it."""

from pathlib import Path
from typing import Any

from surfdom.catalog.plan import Plan
from surfdom.dataset.layout import FORMAT_VERSION, open_manifest
from surfdom.dataset.recipe import Recipe
from surfdom.dataset.tools import versions
from surfdom.system.files import sha256, write_json


def write_manifest(
    folder: Path,
    plan: Plan,
    settings: dict[str, Any],
    counts: dict[str, int],
    inputs: dict[str, Any],
    files: dict[Path, str],
) -> None:
    manifest = {
        "format_version": FORMAT_VERSION,
        "tracks": settings["tracks"],
        "classes": plan.classes,
        "composites": plan.composites,
        "selection": counts,
        "settings": settings,
        "tools": versions(Recipe.from_config(settings).programs),
        "inputs": inputs,
        "files": {path.relative_to(folder).as_posix(): checksum for path, checksum in sorted(files.items())},
    }
    write_json(folder / "manifest.json", manifest)


def verify(folder: Path) -> tuple[int, list[str]]:
    """How many files the manifest lists, and a line for each that is missing, altered or not listed."""
    root, manifest = open_manifest(folder)
    problems = []
    for name, checksum in manifest["files"].items():
        if not (root / name).is_file():
            problems.append(f"{root / name}: missing")
        elif sha256(root / name) != checksum:
            problems.append(f"{root / name}: altered")
    strays = [
        f"{path}: not in the manifest"
        for path in sorted(root.glob("*/*/*.p[lq][yr]"))
        if path.relative_to(root).as_posix() not in manifest["files"]
    ]
    return len(manifest["files"]), problems + strays
