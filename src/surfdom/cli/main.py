"""The `surfdom` command."""

import sys

from surfdom.system.failure import one_line_errors
from surfdom.system.stopping import stop_children_on_signal


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    stop_children_on_signal()
    with one_line_errors():
        if sys.argv[1:2] == ["step"]:
            from surfdom.cli.steps import run_step

            run_step(sys.argv[2:])
        else:
            from surfdom.cli.commands import app

            app(prog_name="surfdom")
