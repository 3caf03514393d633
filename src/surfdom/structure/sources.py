"""Where an entry's file may be: the configured URL templates, path templates and folders."""

from functools import cache
from pathlib import Path
from urllib.parse import quote

from surfdom.system.files import STRUCTURE_ENDING, file_name, is_url, short_digest, structure_stem

CACHE = Path("cache/structures")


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


def local_path(source: str, entry: str) -> Path | None:
    """Where this source's file for the entry lies on disk, or will once downloaded."""
    if is_url(source):
        ending = STRUCTURE_ENDING.search(source)
        return CACHE / _folder_name(source) / (file_name(entry) + (ending[0] if ending else ""))
    if "{" in source:
        return Path(expand(source, entry))
    files = _files_by_stem(source)
    return files.get(entry.lower()) or files.get(f"pdb{entry}") or files.get(f"pdb_0000{entry}")


def find_on_disk(sources: list[str], entry: str) -> Path | None:
    paths = (local_path(source, entry) for source in sources)
    return next((path for path in paths if path is not None and path.is_file()), None)


_folder_name = cache(short_digest)


@cache
def _files_by_stem(folder: str) -> dict[str, Path]:
    files = (
        path for path in sorted(Path(folder).rglob("*"), reverse=True) if STRUCTURE_ENDING.search(path.name)
    )
    return {structure_stem(path.name).lower(): path for path in files}
