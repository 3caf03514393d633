import os
import subprocess

import pytest
import yaml

from surfdom.system.install import BUNDLE
from surfdom.workflow.schedulers import job_status

SGE_QUEUE = "job-ID prior name user state\n  70 0.5 other me r 01/01\n   7 0.5 job me {} 01/01"


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def install(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return install


@pytest.mark.parametrize(
    ("scheduler", "scripts", "expected"),
    [
        ("pbs", {"qstat": "echo 'job_state = Q'"}, "running"),
        ("pbs", {"qstat": "[ $1 = -x ] && echo 'job_state = F\n Exit_status = 0'"}, "success"),
        ("pbs", {"qstat": "[ $1 = -x ] && echo 'job_state = F\n Exit_status = 271'"}, "failed"),
        ("pbs", {"qstat": "echo 'qstat: Unknown Job Id 7' >&2; exit 153"}, "success"),
        ("pbs", {"qstat": "echo 'qstat: cannot connect to server' >&2; exit 1"}, "running"),
        ("sge", {"qstat": f"echo '{SGE_QUEUE.format('qw')}'"}, "running"),
        ("sge", {"qstat": f"echo '{SGE_QUEUE.format('Eqw')}'"}, "failed"),
        ("sge", {"qstat": "", "qacct": "echo 'failed 100 : after job\nexit_status 137'"}, "failed"),
        ("sge", {"qstat": "", "qacct": "echo 'failed 0\nexit_status 0'"}, "success"),
        ("lsf", {"bjobs": "echo PEND"}, "running"),
        ("lsf", {"bjobs": "echo EXIT"}, "failed"),
        ("lsf", {"bjobs": "echo DONE"}, "success"),
    ],
)
def test_what_a_scheduler_says_is_understood(program, scheduler, scripts, expected):
    for name, script in scripts.items():
        program(name, script)
    assert job_status(scheduler, "7") == expected


def test_lsfs_submit_line_prints_the_bare_id(program):
    program("bsub", 'for job; do :; done; echo "Job <4711> is submitted to queue <q2> with $job."')
    [line] = (
        line for line in (BUNDLE / "profiles/generic/profile.yaml").read_text().splitlines() if "bsub" in line
    )
    command = yaml.safe_load(line.removeprefix("# "))["cluster-generic-submit-cmd"]
    assert subprocess.check_output(f'{command} "job.sh"', shell=True, text=True) == "4711\n"
