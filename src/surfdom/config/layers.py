"""Reading configuration files and laying one over another."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from surfdom.errors import InputError
from surfdom.system.files import read_text
from surfdom.system.install import BUNDLE

DEFAULTS = BUNDLE / "config.yaml"
MAX_CONFIG_MB = 5
MAX_VALUES = 500_000
MAX_DEPTH = 20


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        """Refuse a repeated key, of which YAML would silently keep the last."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key.value, str) and key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key.value}' is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_config(path: Path) -> dict[str, Any]:
    try:
        text = read_text(path, MAX_CONFIG_MB)
        _check_expanded_size(path, text)
        content = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{path}: not valid YAML ({line}{error.problem})") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML ({str(error).splitlines()[0]})") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: a configuration should be lines of 'key: value'")
    return content


def _check_expanded_size(path: Path, text: str) -> None:
    """With aliases, a few lines can stand for billions of values, or for a value that holds itself."""
    total, open_nodes = 0, []
    sizes: dict[str | None, int | None] = {}
    events: Iterable[Any] = yaml.parse(text, _Loader)
    for event in events:
        where = f"{path}: line {event.start_mark.line + 1}"
        if isinstance(event, yaml.AliasEvent):
            if (size := sizes.get(event.anchor, 1)) is None:
                raise InputError(f"{where}: the alias *{event.anchor} stands for a value that holds it")
            total += size
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = size = 1 + len(event.value) // 100
            total += size
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, total))
            sizes[event.anchor], total = None, total + 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_nodes.pop()
            sizes[anchor] = total - before
        if total > MAX_VALUES:
            raise InputError(
                f"{where}: with its aliases written out, it passes the limit of {MAX_VALUES:,} values"
            )
        if len(open_nodes) > MAX_DEPTH:
            raise InputError(f"{where}: it is nested deeper than the limit of {MAX_DEPTH}")


def preparation_settings(files: Sequence[Path], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults under the user's files and `overrides`, for work that needs no catalog."""
    layers = {f"{file}": read_config(file) for file in files} | {"settings": dict(overrides)}
    settings = read_config(DEFAULTS)
    for name, layer in layers.items():
        before, settings = settings, merged([settings, layer])
        if settings != before:
            from surfdom.config.schema import check_schema  # slow to import, and the defaults need no check

            try:
                check_schema(settings)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
    return settings


def user_settings(files: Sequence[Path], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Only the keys that the user gives, once they are checked."""
    preparation_settings(files, overrides)
    return merged([*map(read_config, files), overrides])


def cleaning_settings(min_plddt: float | None, keep_metals: bool | None) -> dict[str, Any]:
    given = {"min_plddt": min_plddt, "keep_metals": keep_metals}
    return {"structures": {key: value for key, value in given.items() if value is not None}}


def merged(layers: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Later layers win. Mappings merge key by key and lists are replaced, as in Snakemake."""
    result: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            below = result.get(key)
            if isinstance(value, Mapping):
                result[key] = merged([below, value] if isinstance(below, dict) else [value])
            else:
                result[key] = value
    return result
