import os
import resource
import subprocess
import time
from contextlib import suppress

import psutil
import pytest
from running import COMMAND, checksums, project, surfdom

MOMENTS = [
    "logs/select/*.log",
    "logs/clean/*.log",
    "cache/surfaces/*",
    "results/datasets/shape/*/*",
    "results/matrices/shape/*",
]
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("interruption")]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("undisturbed"))
    surfdom("build", "scores", cwd=folder)
    return checksums(folder / "results")


def test_a_build_killed_at_five_points_gives_the_same_bytes(tmp_path, undisturbed):
    project(tmp_path)
    for moment in MOMENTS:
        with subprocess.Popen(
            [*COMMAND, "build", "scores"], cwd=tmp_path, stderr=subprocess.DEVNULL
        ) as build:
            while not any(tmp_path.glob(moment)):
                assert build.poll() is None, f"it ended before {moment}"
                time.sleep(0.003)
            for process in [psutil.Process(build.pid), *psutil.Process(build.pid).children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
    surfdom("build", "scores", cwd=tmp_path)
    assert checksums(tmp_path / "results") == undisturbed


def test_writes_that_fail_leave_nothing_that_passes_for_complete(tmp_path, undisturbed):
    def no_room_for_a_mesh():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    options = {"cwd": project(tmp_path), "capture_output": True, "text": True, "env": environment}
    result = subprocess.run([*COMMAND, "build", "scores"], preexec_fn=no_room_for_a_mesh, **options)
    assert result.returncode == 1
    assert ".npz: File too large" in result.stderr
    assert checksums(tmp_path / "cache/surfaces") == {}
    surfdom("build", "scores", cwd=tmp_path)
    assert checksums(tmp_path / "results") == undisturbed
