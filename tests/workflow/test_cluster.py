import os
import shutil
import subprocess
from types import SimpleNamespace

from running import LABELS, checksums, project, surfdom

from surfdom.config.load import load_config
from surfdom.methods.registry import METHODS
from surfdom.system.files import write_json
from surfdom.system.install import BUNDLE
from surfdom.workflow.needs import Needs, more_on_retry

QUICK = ("--cores", 2, "--seconds-between-status-checks", 1)


def has_test_cluster():
    """Never a real one: only that of `.ci/slurm start`."""
    if shutil.which("scontrol") is None or not os.access("/etc/slurm/slurm.conf", os.R_OK):
        return False
    return (
        "= surfdom-test\n"
        in subprocess.run(["scontrol", "show", "config"], capture_output=True, text=True).stdout
    )


def test_slurm_gives_what_a_local_run_does(tmp_path, require):
    require(has_test_cluster(), "the test cluster of .ci/slurm")
    local, remote = (
        project(tmp_path / name, tracks=["shape", "electro"], methods=["fit"]) for name in ("local", "remote")
    )
    surfdom("build", "scores", cwd=local)
    polling = ("--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", 1)
    log = surfdom("build", "scores", "--profile", "slurm", *QUICK, *polling, "--full-log", cwd=remote).stderr
    assert (
        log.count("has been submitted with SLURM jobid") == 4
    )  # the structures together, two matrices, the scores
    assert checksums(remote / "results") == checksums(local / "results")


def test_the_generic_profile_with_a_stand_in_for_qsub(tmp_path):
    (tmp_path / "bin").mkdir()
    script = '#!/bin/sh\necho "$@" >> submitted\nfor job; do :; done\nsh "$job" > /dev/null 2>&1 &\necho $!\n'
    (tmp_path / "bin/qsub").write_text(script)
    (tmp_path / "bin/qsub").chmod(0o755)
    path = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    labels = [*LABELS[1:3], ("1zaa", "B", "one"), ("2hey", "R", "other")]
    networks = ["dgcnn"] if METHODS["dgcnn"].is_installed else ["volume"]
    project(
        tmp_path, labels, methods=networks, training={"families": ["one", "other"] * (networks == ["dgcnn"])}
    )
    surfdom("build", "datasets", "--profile", "generic", *QUICK, cwd=tmp_path, env=path)
    [submitted] = (tmp_path / "submitted").read_text().splitlines()  # one group holds both sets
    assert "select=1:ncpus=2:mem=" in submitted
    assert "walltime=360 " in submitted  # two rounds of three minutes


def test_larger_structures_and_retries_ask_for_more(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sizes = {"small": {"length": 50, "extent": [30] * 3}, "large": {"length": 900, "extent": [120] * 3}}
    write_json(tmp_path / "cache/structures/datasets.json", sizes)
    memory = more_on_retry(Needs(load_config({})).preparation_mb)
    small, large = (SimpleNamespace(key=key) for key in sizes)
    assert 500 < memory(small, 1) < 1000 < 3000 < memory(large, 1) == memory(large, 2) / 2


def test_the_cluster_script_leaves_an_existing_slurm_alone(tmp_path):
    (tmp_path / "slurm.conf").write_text("ClusterName=real\n")
    for action in ("start", "stop"):
        environment = os.environ | {"SURFDOM_SLURM_CONF": str(tmp_path / "slurm.conf")}
        result = subprocess.run(
            [BUNDLE / ".ci/slurm", action], env=environment, capture_output=True, text=True
        )
        assert result.returncode == 1
        assert result.stderr.startswith(f"error: {tmp_path}/slurm.conf")
    assert (tmp_path / "slurm.conf").read_text() == "ClusterName=real\n"
