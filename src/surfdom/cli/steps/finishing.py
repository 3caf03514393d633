"""What every step does last."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from surfdom.system.costs import cost_so_far
from surfdom.workflow import COST

Due = Annotated[Path | None, Option(help="The rule's input beside which a receipt is left.")]


def finish(stage: str, due: Path | None = None, files: Iterable[Path] = ()) -> None:
    """`files` are those whose change is to rerun the step."""
    if due is not None:
        from surfdom.workflow.receipts import write_receipt

        write_receipt(due, files)
    print(f"\n{COST}{json.dumps({'stage': stage, **cost_so_far()})}")
