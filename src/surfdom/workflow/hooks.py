"""What the Snakefile does before and after its jobs."""

import os
import shlex
import sys
from pathlib import Path
from typing import Any, NoReturn

from surfdom.config.layers import read_config
from surfdom.config.load import load_config
from surfdom.dataset.worklist import Worklist
from surfdom.errors import SurfdomError
from surfdom.preparation.stages import require_programs
from surfdom.system.files import sha256
from surfdom.system.install import BUNDLE, PACKAGE
from surfdom.system.programs import last_line
from surfdom.workflow import COST, LAUNCH_VARIABLE, STARTED, paths
from surfdom.workflow.build import Build
from surfdom.workflow.planner import Planner
from surfdom.workflow.recovery import claim_directory


def start(workflow: Any, user_config: dict[str, Any]) -> Build:
    files = [Path(file) for file in workflow.config_settings.configfiles]
    # Snakemake has already left the directory that it was started in. Cluster jobs inherit the variable.
    launch_dir = os.environ.setdefault(LAUNCH_VARIABLE, os.environ.get("PWD", "."))
    try:
        for file in files:
            read_config(file)  # Snakemake has read it, but checked nothing
        build = Build(load_config(user_config, files, Path(launch_dir)))
    except SurfdomError as error:
        _stop(error)
    if workflow.is_main_process:
        claim_directory()
    return build


def plan(workflow: Any, build: Build, checkpoints: Any) -> Planner:
    environment = sha256(BUNDLE / "envs/surfdom.yaml") if _uses_conda(workflow) else ""
    return Planner(build, checkpoints, workflow.is_main_process, environment)


def shell_prefix(workflow: Any) -> str:
    """Makes the rules' `surfdom` this very installation, whatever is on PATH."""
    command = shlex.join([*_python(workflow), "-P", "-m", "surfdom"])
    return f'set -euo pipefail; surfdom() {{ {command} "$@"; }}; '.replace("{", "{{").replace("}", "}}")


def _python(workflow: Any) -> list[str]:
    if not _uses_conda(workflow):
        return [sys.executable]
    # A rule's own environment has the dependencies but not this package. A folder that holds nothing but a
    # link to it lends the package without the libraries that lie beside it.
    link = Path(".snakemake/surfdom-package/surfdom").absolute()
    if link.resolve() != PACKAGE:
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(PACKAGE)
    return ["env", f"PYTHONPATH={link.parent}", "python"]


def announce(workflow: Any, build: Build) -> None:
    """Look for the external programs before anything is downloaded."""
    prepares = any(job.rule.name == "assemble_dataset" for job in workflow.dag.needrun_jobs())
    if prepares and not _uses_conda(workflow):
        try:
            require_programs(build.config)
        except SurfdomError as error:
            _stop(error)
    if workflow.local_exec:
        # With a limit on jobs per second, each finished job leaves a timer that wakes the scheduler for ever.
        workflow.scheduler.job_rate_limiter = None
    Path("logs").mkdir(exist_ok=True)
    print(f"{STARTED}{Path.cwd()}", file=sys.stderr, flush=True)


def summarise(build: Build, planner: Planner) -> None:
    from surfdom.workflow.costs import collect_costs
    from surfdom.workflow.summary import closing_summary

    worklist = (
        planner.structures.worklist if planner.has_worklist else Worklist({n: [] for n in build.sets}, {})
    )
    if planner.has_worklist or not Path(paths.COSTS).exists():
        collect_costs(worklist, list(build.entrants))
    print(closing_summary(Path.cwd()), flush=True)


def explain_failure(build: Build) -> None:
    """Repeat the first failed job's one line, which Snakemake leaves in its log."""
    for log in _recent_logs("logs", build):
        text = log.read_text(errors="replace")
        if last_line(text).startswith("error: "):
            print(last_line(text), file=sys.stderr)
            return
        if "Traceback (most recent call last)" in text and not last_line(text).startswith(COST):
            print(f"error: a job failed with {last_line(text)}; see {log.absolute()}", file=sys.stderr)
            return
    # The plugin keeps the logs of failed submissions only.
    for log in _recent_logs(".snakemake/slurm_logs", build)[-1:]:
        line = last_line(log.read_text(errors="replace"))
        print(f"error: a SLURM job ended with '{line}'; see {log.absolute()}", file=sys.stderr)


def _recent_logs(folder: str, build: Build) -> list[Path]:
    times = {log: log.stat().st_mtime for log in Path(folder).rglob("*.log")}
    return sorted((log for log in times if times[log] >= build.started - 1), key=times.__getitem__)


def _uses_conda(workflow: Any) -> bool:
    return any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)


def _stop(error: SurfdomError) -> NoReturn:
    # Snakemake would wrap any exception, SystemExit included, in a traceback.
    print(f"error: {error}", file=sys.stderr, flush=True)
    os._exit(1)
