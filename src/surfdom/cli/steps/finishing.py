"""What every step does last."""

import json
from collections.abc import Iterable
from pathlib import Path

from surfdom.system.costs import cost_so_far
from surfdom.workflow import COST


def finish(stage: str, due: Path | None = None, files: Iterable[Path] = ()) -> None:
    """A receipt is left beside `due`, for the `files` whose change is to rerun the step."""
    if due is not None:
        from surfdom.workflow.receipts import write_receipt

        write_receipt(due, files)
    print(f"\n{COST}{json.dumps({'stage': stage, **cost_so_far()})}")
