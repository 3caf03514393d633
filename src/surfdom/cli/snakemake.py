"""Running Snakemake on the bundled workflow."""

import argparse
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from surfdom.cli.progress import BuildProgress
from surfdom.config.layers import DEFAULTS, read_config
from surfdom.system.install import BUNDLE
from surfdom.system.stopping import ENDING_SIGNALS, descendants, stop
from surfdom.workflow import LAUNCH_VARIABLE

TARGETS = ("catalog", "fetch", "datasets", "learning", "index", "scores", "all")
_CLEARING_UP_S = 20
_SCHEDULING = ("-c", "--cores", "-j", "--jobs", "--profile")


def run_workflow(arguments: Sequence[str], base_config: Path | None = None, directory: Path = Path()) -> int:
    """`base_config` lies beneath the user's files. Without any, the directory's `config.yaml` is used."""
    parser = argparse.ArgumentParser("surfdom build", add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", "-d", type=Path, default=directory)
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", default=[])
    parser.add_argument("--profile")
    parser.add_argument("--full-log", action="store_true")
    ours, others = parser.parse_known_args(arguments)

    directory = ours.directory.absolute()
    targets = [word for word in ours.configfile if word in TARGETS]
    files = [Path(word).absolute() for word in ours.configfile if word not in TARGETS]
    local = directory / "config.yaml"
    if base_config is not None:
        files.insert(0, base_config)
    elif not files and local.is_file() and not local.samefile(DEFAULTS):
        files.append(local)
    for file in files:
        read_config(file)  # Snakemake's own complaint about bad YAML names no line

    command = [sys.executable, "-P", "-m", "snakemake", *targets, *others]
    command += ["--snakefile", str(BUNDLE / "Snakefile"), "--directory", str(directory)]
    command += ["--configfile", *map(str, files)] if files else []
    if ours.profile is not None:
        shipped = BUNDLE / "profiles" / ours.profile
        command += [
            "--profile",
            str(shipped) if shipped.is_dir() and not Path(ours.profile).exists() else ours.profile,
        ]
    if not any(word.startswith(_SCHEDULING) for word in arguments) and "SNAKEMAKE_PROFILE" not in os.environ:
        command += ["--cores", "all"]

    progress = BuildProgress(ours.full_log)
    status = _follow(command, progress)
    if status == 0 and progress.was_up_to_date:
        _summarise(directory)
    return status


def _follow(command: list[str], progress: BuildProgress) -> int:
    # A user's own method, and jobs on a cluster, find this environment's programs first.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment = os.environ | {"PATH": path, LAUNCH_VARIABLE: str(Path.cwd())}
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, errors="replace", env=environment
    ) as process:

        def leave(number: int, _frame: object) -> None:
            progress.interrupted_by = signal.Signals(number).name
            if number != signal.SIGINT:  # the terminal sends that to Snakemake and its jobs too
                threading.Thread(target=_interrupt, args=[process]).start()

        for number in (signal.SIGINT, *ENDING_SIGNALS):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, leave)
        for line in process.stderr or ():
            progress.take(line.rstrip("\n"))
    progress.finish(process.returncode)
    return int(process.returncode != 0)


def _interrupt(snakemake: subprocess.Popen) -> None:
    """As Ctrl-C would. On SIGTERM, Snakemake waits for its jobs and leaves those on a cluster alone."""
    jobs = descendants(snakemake.pid)
    snakemake.send_signal(signal.SIGINT)
    stop(jobs)
    with suppress(subprocess.TimeoutExpired):
        snakemake.wait(_CLEARING_UP_S)
    stop(descendants(snakemake.pid))
    snakemake.kill()


def _summarise(directory: Path) -> None:
    from surfdom.workflow.summary import closing_summary

    print(closing_summary(directory))
