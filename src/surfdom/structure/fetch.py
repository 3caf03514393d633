"""Getting every entry of a build onto the disk."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from surfdom.errors import DownloadError, StructureError
from surfdom.structure.sources import download_path, expand, files_on_disk
from surfdom.system.download import DamagedAtSource, Downloader, discard_if_damaged
from surfdom.system.files import is_url

MAX_CONNECTIONS = 4


@dataclass
class Fetcher:
    sources: list[str]
    downloader: Downloader
    _broken: dict[str, DownloadError] = field(default_factory=dict)

    def fetch_all(self, entries: Iterable[str]) -> dict[str, StructureError]:
        """The reason for each entry that has no file. Trouble with a server raises DownloadError."""
        unique = list(dict.fromkeys(entries))
        pool = ThreadPoolExecutor(MAX_CONNECTIONS)
        try:
            outcomes = zip(unique, pool.map(self._fetch, unique), strict=True)
            return {entry: failure for entry, failure in outcomes if failure is not None}
        finally:
            pool.shutdown(cancel_futures=True)

    def _fetch(self, entry: str) -> StructureError | None:
        downloads = {source: download_path(source, entry) for source in filter(is_url, self.sources)}
        for path in downloads.values():
            discard_if_damaged(path)
        if files_on_disk(self.sources, entry):
            return None
        reason, trouble = "none of structures.sources has this entry", None
        for source, path in downloads.items():
            try:
                if source not in self._broken and self.downloader.fetch(expand(source, entry), path):
                    return None
            except DamagedAtSource as error:
                reason = str(error)
            except DownloadError as error:
                self._broken[source] = error
            trouble = trouble or self._broken.get(source)
        # A source that could not answer may well have the entry, so its absence elsewhere proves nothing.
        if trouble is not None:
            raise trouble
        return StructureError("fetch", reason)
