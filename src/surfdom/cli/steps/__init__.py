"""`surfdom step`: the command behind each rule.

A build starts four for each structure, so they import only what they need. That leaves out Typer, whose start
would add a sixth to a build: a step's options are its function's parameters.
"""

import inspect
from argparse import ArgumentParser
from collections.abc import Sequence
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

from surfdom.cli.steps import datasets, indexing, methods, scores, structures
from surfdom.system.programs import limit_threads

STEPS = {
    step.__name__.replace("_", "-"): step
    for module in (datasets, structures, methods, scores, indexing)
    for step in module.STEPS
}


def run_step(arguments: Sequence[str]) -> None:
    parser = ArgumentParser("surfdom step", description="Run one rule of the workflow by hand.")
    parsers = parser.add_subparsers(dest="step", metavar="STEP", required=True)
    for name, step in STEPS.items():
        text = inspect.getdoc(step) or ""
        own = parsers.add_parser(name, help=text.partition("\n")[0], description=text, allow_abbrev=False)
        for parameter in inspect.signature(step).parameters.values() if name in arguments[:1] else ():
            own.add_argument(f"--{parameter.name.replace('_', '-')}", **_option(parameter))
    given = vars(parser.parse_args(arguments))
    limit_threads(1)
    STEPS[given.pop("step")](**given)


def _option(parameter: inspect.Parameter) -> dict[str, Any]:
    kind, is_required = parameter.annotation, parameter.default is parameter.empty
    if get_origin(kind) is UnionType:
        [kind] = set(get_args(kind)) - {NoneType}
    if kind is bool:
        return {"action": "store_true"}
    if get_origin(kind) is list:
        return {"type": get_args(kind)[0], "action": "append", "default": []}
    return {"type": kind, "required": is_required, "default": None if is_required else parameter.default}
