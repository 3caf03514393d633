"""Getting every entry of a build onto the disk."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from surfdom.errors import DownloadError, StructureError
from surfdom.structure.sources import expand, find_on_disk, local_path
from surfdom.system.download import DamagedAtSource, Downloader
from surfdom.system.files import is_url

MAX_CONNECTIONS = 4


@dataclass
class Fetcher:
    sources: list[str]
    downloader: Downloader
    _broken: dict[str, DownloadError] = field(default_factory=dict)

    def fetch_all(self, entries: Iterable[str]) -> dict[str, Path | StructureError]:
        """Each entry's file, or why the archive has none. Trouble with a server raises DownloadError."""
        unique = list(dict.fromkeys(entries))
        pool = ThreadPoolExecutor(MAX_CONNECTIONS)
        try:
            return dict(zip(unique, pool.map(self._fetch, unique), strict=True))
        finally:
            pool.shutdown(cancel_futures=True)

    def _fetch(self, entry: str) -> Path | StructureError:
        found = find_on_disk(self.sources, entry)
        if found is not None:
            return found
        reason, trouble = "none of structures.sources has this entry", None
        for source in filter(is_url, self.sources):
            path = local_path(source, entry)
            assert path is not None
            try:
                if source not in self._broken and self.downloader.fetch(expand(source, entry), path):
                    return path
            except DamagedAtSource as error:
                reason = str(error)
            except DownloadError as error:
                self._broken[source] = error
            trouble = trouble or self._broken.get(source)
        # A source that could not answer may well have the entry, so its absence elsewhere proves nothing.
        if trouble is not None:
            raise trouble
        return StructureError("fetch", reason)
