"""Where each catalog source keeps its files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from surfdom.errors import DownloadError
from surfdom.system.download import Downloader
from surfdom.system.files import is_url, short_digest
from surfdom.system.install import RESOURCES

_FILES = {
    "pfam": [("pfam_url", "database_files/pdb_pfamA_reg.txt.gz"), ("pfam_url", "database_files/pdb.txt.gz")],
    "sifts": [
        ("sifts_url", "pdb_pfam_mapping.tsv.gz"),
        ("wwpdb_url", "index/resolu.idx"),
        ("wwpdb_url", "pdb_entry_type.txt"),
    ],
}
CACHE = Path("cache/catalog")


def catalog_files(catalog: Mapping[str, Any]) -> dict[Path, str | None]:
    """The local files that a catalog is read from, each with the URL that it is downloaded from, if any."""
    if catalog["source"] not in _FILES:
        return {Path(catalog["table"]): None}
    files: dict[Path, str | None] = {}
    for key, name in _FILES[catalog["source"]]:
        base = catalog[key].rstrip("/")
        if is_url(base):
            files[CACHE / short_digest(base) / Path(name).name] = f"{base}/{name}"
        else:
            flat = Path(base, Path(name).name)
            files[flat if flat.exists() else Path(base, name)] = None
    return files


def download_table(downloader: Downloader, url: str, path: Path) -> None:
    try:
        if not downloader.fetch(url, path):
            raise DownloadError(f"{url}: the server has no such file")
    except DownloadError as error:
        if "/database_files/" not in url:
            raise
        raise DownloadError(
            f"{error}. To build the paper's families without Pfam's tables, from the selection of February "
            f"2021 that surfdom ships, add --configfile {RESOURCES / 'shrec2021/frozen.yaml'}"
        ) from None
