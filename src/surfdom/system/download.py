"""Downloading a file whole, or not at all."""

import time
from dataclasses import dataclass
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from surfdom.errors import DownloadError
from surfdom.system.files import GZIP_MAGIC, atomic_path, read_uncompressed, sha256, write_text

MAX_DOWNLOAD_MB = 1000
_PASSING_TROUBLE = (408, 429, 500, 502, 503, 504)
_LONGEST_WAIT_S = 300


class DamagedAtSource(DownloadError):
    """The server delivered the same damaged file twice, in full: the fault is in the file."""


@dataclass(frozen=True)
class Downloader:
    attempts: int
    timeout_s: float
    backoff_s: float

    def fetch(self, url: str, destination: Path) -> bool:
        """Store the file, or return False if the server has no such file."""
        problem, damaged_before = "", ""
        for attempt in range(self.attempts):
            time.sleep(self.backoff_s * (2**attempt // 2))
            with self._session() as session, self._get(session, url) as response:
                if response.status_code in (404, 410):
                    return False
                if not response.ok:
                    raise DownloadError(
                        f"{url}: the server answered {response.status_code} {response.reason}"
                    )
                try:
                    with atomic_path(destination) as partial:
                        _save(response, partial)
                        damage = _damage(response, partial)
                        if not damage:
                            write_text(_checksum_file(destination), sha256(partial))
                            return True
                        if "Content-Length" in response.headers and sha256(partial) == damaged_before:
                            raise DamagedAtSource(f"{url}: {damage}")
                        damaged_before = sha256(partial)
                        raise _BadBody(damage)
                except _BadBody as error:
                    problem = str(error)
        raise DownloadError(f"{url}: {problem}, in {self.attempts} attempts")

    def _session(self) -> requests.Session:
        retry = Retry(
            total=self.attempts - 1,
            backoff_factor=self.backoff_s,
            status_forcelist=_PASSING_TROUBLE,
            raise_on_status=False,
            retry_after_max=_LONGEST_WAIT_S,
        )
        session = requests.Session()
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        return session

    def _get(self, session: requests.Session, url: str) -> requests.Response:
        try:
            return session.get(url, stream=True, timeout=self.timeout_s)
        except requests.RequestException as error:
            cause: BaseException = error
            while cause.__context__ is not None:
                cause = cause.__context__
            raise DownloadError(f"{url}: cannot reach the server ({cause})") from None


def discard_if_damaged(download: Path) -> None:
    """Remove a file that is no longer what arrived."""
    if download.exists():
        checksum = _checksum_file(download)
        if not checksum.exists() or checksum.read_bytes() != sha256(download).encode():
            download.unlink()


def _checksum_file(download: Path) -> Path:
    return download.with_name(f"{download.name}.sha256")


class _BadBody(Exception):
    """Worth another attempt."""


def _save(response: requests.Response, path: Path) -> None:
    try:
        with path.open("wb") as stream:
            for chunk in response.iter_content(2**16):
                if stream.tell() == 0 and chunk.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
                    raise _BadBody("the server sent a web page instead of the file")
                stream.write(chunk)
                if stream.tell() > MAX_DOWNLOAD_MB * 10**6:
                    raise DownloadError(f"{response.url}: larger than the limit of {MAX_DOWNLOAD_MB} MB")
    except requests.RequestException:
        raise _BadBody("the transfer stalled or was cut off") from None


def _damage(response: requests.Response, path: Path) -> str | None:
    with path.open("rb") as stream:
        start = stream.read(2)
    if not start:
        return "the file is empty"
    if response.url.endswith(".gz") and start != GZIP_MAGIC and "Content-Encoding" not in response.headers:
        return "the file is not gzip"
    try:
        read_uncompressed(path, MAX_DOWNLOAD_MB)
    except ValueError as error:
        return str(error)
    return None
