import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from surfdom.system.programs import limit_threads

limit_threads(1)
settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=30,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Reference data that lies beside the checkout, where there is any."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "corpus").is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.fixture(scope="session")
def require():
    """Skip where something optional is absent, except in CI, which installs everything."""

    def check(present, what):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")

    return check


@pytest.fixture(scope="session")
def surface_of():
    """A demo chain's surface, made once."""
    from functools import cache

    from structures import demo_file

    from surfdom.api import prepare

    return cache(lambda entry, residues=None: prepare(demo_file(entry), residues=residues, shape_only=True))


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SURFDOM_CACHE", str(tmp_path / "search-cache"))
