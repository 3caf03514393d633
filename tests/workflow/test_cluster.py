import os
import subprocess

import pytest
from running import LABELS, failure, project, surfdom

from surfdom.config.load import load_config
from surfdom.methods.registry import METHODS
from surfdom.system.install import BUNDLE
from surfdom.workflow.needs import more_on_retry, stage_mb

QUICK = ("--profile", "generic", "--cores", 2, "--seconds-between-status-checks", 1, "--latency-wait", 1)
QSTAT = 'for job; do :; done; [ -e "ended.$job" ] && cat "ended.$job" || echo job_state = R'


def scheduler(folder, run):
    """Stand-ins for PBS, in which `run` is a job's fate."""
    qsub = (
        'echo "$@" >> submitted; for job; do :; done; echo $$\n'
        f'({run}; echo "job_state = F Exit_status = $?" > ending.$$; mv ending.$$ ended.$$)'
        " > /dev/null 2>&1 &"
    )
    (folder / "bin").mkdir()
    for name, script in {"qsub": qsub, "qstat": QSTAT}.items():
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / "bin" / name).chmod(0o755)
    return {"cwd": folder, "env": {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}}


@pytest.mark.slow
def test_the_generic_profile_with_a_stand_in_for_pbs(tmp_path):
    labels = [*LABELS[1:3], ("1zaa", "B", "one"), ("2hey", "R", "other")]
    networks = ["dgcnn"] if METHODS["dgcnn"].is_installed else ["volume"]
    project(
        tmp_path, labels, methods=networks, training={"families": ["one", "other"] * (networks == ["dgcnn"])}
    )
    surfdom("build", "datasets", *QUICK, **scheduler(tmp_path, 'sh "$job"'))
    [submitted] = (tmp_path / "submitted").read_text().splitlines()  # one group holds both sets
    assert "select=1:ncpus=2:mem=" in submitted
    assert "walltime=720 " in submitted  # three stages, each in two rounds of two minutes


@pytest.mark.slow
def test_a_job_that_the_scheduler_kills_ends_the_build(tmp_path):
    options = scheduler(project(tmp_path, LABELS[:2]), 'timeout -s KILL 0.2 sh "$job"')
    assert "as when the scheduler" in failure("build", "datasets", *QUICK, "--retries", 1, **options)
    assert len((tmp_path / "submitted").read_text().splitlines()) == 2


def test_larger_structures_and_retries_ask_for_more():
    settings = load_config({})["electrostatics"]
    memory = more_on_retry(lambda extent: stage_mb("potentials", settings, {"extent": [extent] * 3}))
    assert 500 < memory(30, 1) < 1000 < 3000 < memory(120, 1) == memory(120, 2) / 2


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
