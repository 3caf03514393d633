import subprocess
import time

import psutil
import pytest
from running import COMMAND, project
from structures import demo_file


@pytest.mark.parametrize("command", ["prepare", "search", pytest.param("build", marks=pytest.mark.slow)])
def test_sigterm_leaves_no_program_running(tmp_path, monkeypatch, command):
    (apbs := tmp_path / "apbs").write_text(
        f'#!/bin/sh\n[ "$1" = --version ] && exit\nsleep 100 &\ntouch {tmp_path}/started\nwait\n'
    )
    apbs.chmod(0o755)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("SURFDOM_APBS", str(apbs))
    monkeypatch.setenv("TMPDIR", str(scratch))
    arguments = {
        "prepare": [demo_file("1zaa"), "--out", "out"],
        "search": [demo_file("1zaa"), demo_file("1sp1"), "--track", "electro", "--out", "hits.tsv"],
        "build": ["datasets"],
    }[command]
    with subprocess.Popen(
        [*COMMAND, command, *arguments], cwd=project(tmp_path, tracks=["shape", "electro"])
    ) as run:
        while not (tmp_path / "started").exists():
            assert run.poll() is None
            time.sleep(0.05)
        children = psutil.Process(run.pid).children(recursive=True)
        run.terminate()
        assert run.wait(30) != 0
    assert [
        child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE
    ] == []
    assert list(scratch.glob("surfdom-*")) == []
