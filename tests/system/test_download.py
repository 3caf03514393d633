import gzip

import numpy as np
import pytest
from server import serving

from surfdom.errors import DownloadError, StructureError
from surfdom.structure.fetch import Fetcher
from surfdom.structure.sources import files_on_disk
from surfdom.system.download import Downloader

CONTENT = gzip.compress(np.random.default_rng(0).bytes(50_000))
DOWNLOADER = Downloader(attempts=3, timeout_s=0.5, backoff_s=0.01)
FAULTS = [500, 503, "cut", "cut without length", "page", "stall"]


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "site/old/ab").mkdir(parents=True)
    (tmp_path / "site/1abc.cif.gz").write_bytes(CONTENT)
    return tmp_path / "site"


@pytest.mark.parametrize("fault", FAULTS)
def test_passing_trouble_is_survived(site, tmp_path, fault):
    with serving(site, [fault, fault]) as server:
        assert DOWNLOADER.fetch(f"{server.url}/1abc.cif.gz", tmp_path / "got.gz")
    assert (tmp_path / "got.gz").read_bytes() == CONTENT


@pytest.mark.parametrize("fault", [*FAULTS, 403])
def test_lasting_trouble_is_reported_and_nothing_is_kept(site, tmp_path, fault):
    with serving(site, [fault] * 20) as server, pytest.raises(DownloadError, match=r"1abc\.cif\.gz: \w"):
        Fetcher([server.url + "/{id}.cif.gz"], DOWNLOADER).fetch_all(["1abc"])
    assert [path for path in (tmp_path / "cache").rglob("*") if path.is_file()] == []


def test_retry_after_is_honoured(site, tmp_path):
    with serving(site, [429]) as server:
        assert DOWNLOADER.fetch(f"{server.url}/1abc.cif.gz", tmp_path / "got.gz")
    (_, first), (_, second) = server.requests
    assert second - first >= 0.99


def test_later_sources_the_cache_and_the_connection_limit(site):
    entries = [f"{digit}abz" for digit in range(1, 10)]
    for entry in entries:
        (site / f"old/ab/{entry}.cif.gz").write_bytes(CONTENT)
    (site / "2bad.cif.gz").write_bytes(CONTENT[:-20])
    with serving(site, delay_s=0.05) as server:
        fetcher = Fetcher([server.url + "/{id}.cif.gz", server.url + "/old/{middle}/{id}.cif.gz"], DOWNLOADER)
        found = fetcher.fetch_all([*entries, "9zzz", "2bad"])
        asked = len(server.requests)
        assert fetcher.fetch_all(entries) == {}
        assert len(server.requests) == asked
    assert server.most_open <= 4
    assert all(files_on_disk(fetcher.sources, entry)[0].read_bytes() == CONTENT for entry in entries)
    assert isinstance(found["9zzz"], StructureError)
    assert "damaged gzip" in found["2bad"].reason


@pytest.mark.parametrize("source", ["{}/old/{{middle}}/{{id}}.cif.gz", "{}"])
def test_a_local_mirror_with_short_and_extended_ids(site, source):
    for entry in ("1abo", "pdb_00011abo"):
        (site / f"old/ab/{entry}.cif.gz").write_bytes(CONTENT)
    for entry in ("1abo", "pdb_00011abo"):
        assert files_on_disk([source.format(site)], entry) == [site / f"old/ab/{entry}.cif.gz"]


def test_a_mirror_stands_in_for_a_site_that_is_down(site):
    (site / "1abo.cif.gz").write_bytes(CONTENT)
    with serving(site, [503] * 99) as down, serving(site) as mirror:
        assert (
            Fetcher([f"{server.url}/{{id}}.cif.gz" for server in (down, mirror)], DOWNLOADER).fetch_all(
                ["1abo"]
            )
            == {}
        )
