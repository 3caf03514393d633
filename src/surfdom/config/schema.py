"""Checking a configuration's keys and values against the schema."""

import json
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from functools import cache, reduce
from operator import getitem
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from surfdom.errors import InputError
from surfdom.system.install import BUNDLE

_TYPES = {
    "object": "a mapping",
    "array": "a list",
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "null": "null",
}


@cache
def schema() -> dict[str, Any]:
    return yaml.safe_load((BUNDLE / "workflow/schemas/config.schema.yaml").read_text(encoding="utf-8"))


def check_schema(config: dict[str, Any]) -> None:
    """Numbers that arrive as text, as `1e-3` and those of --config do, are converted in place."""
    validator = Draft202012Validator(schema())
    for wrong in list(validator.iter_errors(config)):
        if wrong.validator == "type" and isinstance(wrong.instance, str):
            *parents, key = wrong.absolute_path
            with suppress(ValueError):
                reduce(getitem, parents, config)[key] = json.loads(wrong.instance)
    errors = validator.iter_errors(config)
    # A misspelt key also leaves a required one missing; the misspelling is the cause.
    error = min(errors, key=lambda error: error.validator != "additionalProperties", default=None)
    if error is not None:
        raise InputError(_explain(error))


def suggestion(word: str, known: Iterable[str]) -> str:
    names = list(known)
    close = get_close_matches(word.lower(), names, 1)
    return f"did you mean '{close[0]}'?" if close else f"the choices are {', '.join(names) or 'none'}"


def _explain(error: ValidationError) -> str:
    where = ".".join(str(part + 1 if isinstance(part, int) else part) for part in error.absolute_path)
    rule: Any = error.schema
    value: Any = error.instance
    if error.validator == "additionalProperties":
        key = next(str(key) for key in value if key not in rule["properties"])
        return f"unknown key '{where}{'.' * bool(where)}{key}'; {suggestion(key, rule['properties'])}"
    if error.validator == "enum":
        return f"{where} cannot be {value!r}; {suggestion(str(value), rule['enum'])}"
    if error.validator == "type":
        kinds = [rule["type"]] if isinstance(rule["type"], str) else rule["type"]
        return f"{where} should be {' or '.join(_TYPES[kind] for kind in kinds)}, not {value!r:.60}"
    if error.validator == "pattern":
        return f"{where} should be {rule['title']}, not {value!r:.60}"
    return f"{where}: {error.message}"
