"""Asking PBS, SGE or LSF how a job is doing, in the words that Snakemake's generic executor wants."""

import re
import subprocess

RUNNING, SUCCESS, FAILED = "running", "success", "failed"
_NO_ANSWER = re.compile(
    r"connect|communicat|contact|not responding|timed? ?out|try again|is down|commlib", re.IGNORECASE
)
_PATIENCE_S = 60


class _NoAnswer(Exception):
    pass


def job_status(scheduler: str, job: str) -> str:
    """A job that the scheduler has forgotten counts as a success, so that Snakemake looks for its files."""
    try:
        return {"pbs": _pbs, "sge": _sge, "lsf": _lsf}[scheduler](job)
    except _NoAnswer:
        return RUNNING


def _pbs(job: str) -> str:
    # Without -x a finished job is hidden, and with it a server that keeps no history refuses to answer.
    answer = _ask("qstat", "-f", job) or _ask("qstat", "-x", "-f", job)
    state = re.search(r"job_state = (\w)", answer)
    if state and state[1] not in "FCX":
        return RUNNING
    return SUCCESS if not state or re.search(r"exit_status = 0\b", answer, re.IGNORECASE) else FAILED


def _sge(job: str) -> str:
    if state := re.search(rf"^\s*{re.escape(job)}(?:\s+\S+){{3}}\s+(\w+)", _ask("qstat"), re.MULTILINE):
        return FAILED if "E" in state[1] else RUNNING
    try:
        endings = re.findall(r"^(?:failed|exit_status)\s+(\d+)", _ask("qacct", "-j", job), re.MULTILINE)
    except (FileNotFoundError, _NoAnswer):  # accounting is optional
        endings = []
    return FAILED if any(map(int, endings[-2:])) else SUCCESS


def _lsf(job: str) -> str:
    answer = _ask("bjobs", "-noheader", "-o", "stat", job)
    if re.search(r"\b(PEND|PROV|RUN|WAIT|UNKWN|[PSU]SUSP)\b", answer):
        return RUNNING
    return FAILED if re.search(r"\b(EXIT|ZOMBI)\b", answer) else SUCCESS


def _ask(*command: str) -> str:
    try:
        result = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=_PATIENCE_S
        )
    except subprocess.TimeoutExpired:
        raise _NoAnswer from None
    if result.returncode != 0 and _NO_ANSWER.search(result.stderr):
        raise _NoAnswer
    return result.stdout if result.returncode == 0 else ""
