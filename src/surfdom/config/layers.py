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
        content = yaml.load(read_text(path, MAX_CONFIG_MB), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{path}: not valid YAML ({line}{error.problem})") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML ({str(error).splitlines()[0]})") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: a configuration should be lines of 'key: value'")
    return content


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
