"""Where an entry's file may be: the configured URL templates, path templates and folders."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import quote

from surfdom.system.files import STRUCTURE_ENDING, file_name, is_url, short_digest, structure_stem

CACHE = Path("cache/structures")
FIELD = re.compile(r"\{(id|ID|middle|extended_id)\}")


def expand(template: str, entry: str) -> str:
    extended = entry if entry.startswith("pdb_") else f"pdb_0000{entry}"
    for field, value in {
        "id": entry,
        "ID": entry.upper(),
        "middle": entry[-3:-1],
        "extended_id": extended,
    }.items():
        template = template.replace(f"{{{field}}}", quote(value, safe="") if is_url(template) else value)
    return template


def download_path(url_template: str, entry: str) -> Path:
    ending = STRUCTURE_ENDING.search(url_template)
    return CACHE / _folder_name(url_template) / (file_name(entry) + (ending[0] if ending else ""))


def files_on_disk(sources: list[str], entry: str) -> list[Path]:
    """The entry's files, in the order of the sources."""
    return [path for source in sources for path in _places(source, entry) if path.is_file()]


def _places(source: str, entry: str) -> list[Path]:
    if is_url(source):
        return [download_path(source, entry)]
    if FIELD.search(source):
        return [Path(expand(source, entry))]
    files = _files_by_stem(source)
    return [
        file for stem in (entry.lower(), f"pdb{entry}", f"pdb_0000{entry}") for file in files.get(stem, [])
    ]


_folder_name = cache(short_digest)


@cache
def _files_by_stem(folder: str) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {}
    for path in sorted(Path(folder).rglob("*")):
        if STRUCTURE_ENDING.search(path.name):
            files.setdefault(structure_stem(path.name).lower(), []).append(path)
    return files
