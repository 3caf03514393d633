"""A dataset's manifest: writing it, and checking the files against it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from surfdom import __version__
from surfdom.catalog.plan import Item, Plan
from surfdom.dataset.layout import FORMAT_VERSION, open_manifest
from surfdom.errors import ProgramError
from surfdom.preparation.tasks import Made
from surfdom.system.files import sha256, write_json


@dataclass
class Provenance:
    """The settings and tools that the stages recorded as they ran, which must be the same for every item."""

    settings: dict[str, Any] = field(default_factory=dict)
    tools: dict[str, str | None] = field(default_factory=dict)

    def add(self, item: Item, results: Iterable[Made]) -> None:
        for made in results:
            for known, recorded in ((self.settings, made.settings), (self.tools, made.tools)):
                for name, value in recorded.items():
                    if known.setdefault(name, value) != value:
                        raise ProgramError(
                            f"{item} was made with {name} {value}, but others with {known[name]}; give every "
                            "host the same environment, and delete cache/"
                        )


def write_manifest(
    folder: Path,
    plan: Plan,
    settings: dict[str, Any],
    tools: dict[str, str | None],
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
        "tools": {"surfdom": __version__, **tools},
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
