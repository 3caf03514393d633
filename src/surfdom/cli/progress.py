"""Snakemake's log, cut down to a line per finished step and one line for a failure."""

import re
import sys

from surfdom.workflow import STARTED

_TAIL = 40
_LOST_JOB = re.compile(r"\s*Error in (rule|group)|MissingOutputException")
_FOR_ONE_STRUCTURE = ("Cleaning", "Protonating", "Computing")


class BuildProgress:
    """The rest is held back, and shown if no job ever starts (a dry run) or a failure has no line of ours."""

    def __init__(self, shows_everything: bool) -> None:
        self.was_up_to_date = False
        self.interrupted_by = ""
        self._shows_everything = shows_everything
        self._has_started = False
        self._is_explained = False
        self._messages: dict[str, str] = {}
        self._finished = ""
        self._hidden: list[str] = []

    def take(self, line: str) -> None:
        self.was_up_to_date |= line.startswith("Nothing to be done") and not self._has_started
        is_news = line.startswith(("error: ", STARTED, "Creating conda environment"))
        self._is_explained |= line.startswith("error: ")
        self._has_started |= line.startswith(STARTED)
        if self._shows_everything or is_news:
            print(line, file=sys.stderr)
        elif not self._has_started:
            self._hidden.append(line)
        elif job := re.match(r"\s*Job (\d+): (.*)", line):
            self._messages[job[1]] = job[2]
            if not job[2].startswith(_FOR_ONE_STRUCTURE):
                print(f"{'':12}{job[2]} ...", file=sys.stderr)
        elif finished := re.match(r"Finished jobid: (\d+) \(Rule: (\w+)", line):
            self._finished = self._messages.pop(finished[1], finished[2])
        elif steps := re.match(r"(\d+) of (\d+) steps", line):
            print(f"{f'[{steps[1]}/{steps[2]}]':>11} {self._finished}: done", file=sys.stderr)
        elif line:
            self._hidden.append(line)

    def finish(self, status: int) -> None:
        if self.interrupted_by and status != 0:
            print(f"error: stopped by {self.interrupted_by}; repeat the command to go on", file=sys.stderr)
            return
        if self._is_explained or (status == 0 and self._has_started):
            return
        lines = self._hidden[-_TAIL:] if self._has_started else self._hidden
        for line in lines:
            if not self.was_up_to_date or line.startswith("Nothing to be done"):
                print(line, file=sys.stderr)
        if self._has_started and any(map(_LOST_JOB.match, self._hidden)):
            print(
                "error: a job ended without saying why, as when the scheduler or a lack of memory kills it; "
                "repeat the command to go on",
                file=sys.stderr,
            )
