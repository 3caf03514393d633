"""A user's settings, completed and checked into the configuration that a build runs on."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from surfdom.catalog.ids import family_label
from surfdom.catalog.sources import catalog_files
from surfdom.config.custom import locate_files
from surfdom.config.layers import DEFAULTS, merged, read_config
from surfdom.config.methods import settle_methods
from surfdom.config.schema import check_schema
from surfdom.errors import InputError
from surfdom.structure.sources import FIELD
from surfdom.system.files import file_name, is_url
from surfdom.system.install import RESOURCES

Config = dict[str, Any]


def load_config(
    user: Mapping[str, Any], files: Sequence[Path] = (), launch_dir: Path | None = None
) -> Config:
    """Lay `user` over the defaults. `files` are where it came from, to be named in a message.

    A path is relative to the working directory or, failing that, to `launch_dir` or to one of `files`.
    """
    bases = [*filter(None, [launch_dir]), *(file.parent for file in reversed(files))]
    try:
        return _load(deepcopy(dict(user)), bases)
    except InputError as error:
        raise InputError(f"{', '.join(map(str, files)) or 'configuration'}: {error}") from None


def _load(user: Config, bases: list[Path]) -> Config:
    defaults = read_config(DEFAULTS)
    config = merged([defaults, user])
    check_schema(config)
    if config["catalog"]["source"] == "lock":
        from surfdom.catalog.lock import has_training_set, locked_settings

        table = _existing("catalog.table", config["catalog"]["table"], bases)
        _check_not_rewritten(table, Path("results/datasets/lock.tsv"))
        config = merged([defaults, locked_settings(Path(table)), user])
        check_schema(config)
        config["training"]["table"] = table if has_training_set(Path(table)) else None
    _settle_sources(config, user, defaults)
    _settle_paths(config, bases)
    _settle_families(config, user)
    settle_methods(config, "methods" in user)
    for entry in config["custom_methods"]:
        locate_files(entry, bases)
    for entry in config["matrices"]:
        _check_not_rewritten(
            entry["file"], Path("results/matrices", entry["track"], f"{file_name(entry['name'])}.tsv")
        )
    return config


def _settle_sources(config: Config, user: Config, defaults: Config) -> None:
    """Drop the defaults that belong to the paper's build where the user brings their own chains."""
    catalog, queries = config["catalog"], config["queries"]
    given = {section: user.get(section, {}) for section in ("catalog", "queries", "training")}
    for section in ("catalog", "queries"):
        if given[section].get("table") and "source" not in given[section]:
            config[section]["source"] = "table"
    if catalog["source"] in ("table", "lock") and catalog["source"] != defaults["catalog"]["source"]:
        config["families"] = user.get("families", [])
        config["training"]["families"] = given["training"].get("families", [])
        if queries["source"] == "paper" and "source" not in given["queries"]:
            queries["source"] = "best"
    if catalog["source"] == "lock":
        config["training"]["families"] = []
    if queries["source"] != "table":
        queries["table"] = "{resources}/shrec2021/queries.tsv" if queries["source"] == "paper" else None


def _settle_paths(config: Config, bases: list[Path]) -> None:
    catalog, queries = config["catalog"], config["queries"]
    used = {"pfam": ["pfam_url"], "sifts": ["sifts_url", "wwpdb_url"]}.get(catalog["source"], ["table"])
    for key in used:
        if key == "table" or not is_url(catalog[key]):
            catalog[key] = _existing(f"catalog.{key}", catalog[key], bases)
    catalog["files"] = [str(file) for file in catalog_files(catalog)]
    if queries["source"] != "best":
        queries["table"] = _existing("queries.table", queries["table"], bases)
    if config["training"]["table"]:
        config["training"]["table"] = _existing("training.table", config["training"]["table"], bases)
        config["training"]["families"] = []
    config["structures"]["sources"] = [_source(source, bases) for source in config["structures"]["sources"]]
    index = config["index"]
    index["targets"] = [_existing("index.targets", target, bases) for target in index["targets"]]
    if not index["targets"] and index["track"] == "electro" and "electro" not in config["tracks"]:
        raise InputError("index.track is electro, which is not among the build's tracks")
    for section, key in (("models", "folder"), ("matrices", "file")):
        for entry in config[section]:
            entry[key] = _existing(f"{section}.{key}", entry[key], bases)


def _source(source: str, bases: list[Path]) -> str:
    source = source.replace("{resources}", str(RESOURCES))
    field = FIELD.search(source)
    if (is_url(source) or field) and set(FIELD.findall(source)) <= {"middle"}:
        raise InputError(f"structures.sources: '{source}' has no {{id}} to put the entry in")
    if is_url(source):
        return source
    if not field:
        return _existing("structures.sources", source, bases)
    folder = source[: source.rfind("/", 0, field.start()) + 1]
    return str(Path(_existing("structures.sources", folder or ".", bases), source.removeprefix(folder)))


def _existing(key: str, name: str | None, bases: list[Path]) -> str:
    if not name:
        raise InputError(f"{key} should name a file")
    path = Path(name.replace("{resources}", str(RESOURCES))).expanduser()
    for candidate in (path, *((base / path).resolve() for base in bases)):
        if candidate.exists():
            return str(candidate)
    raise InputError(f"{key}: {path} does not exist")


def _check_not_rewritten(given: str, output: Path) -> None:
    if Path(given).resolve() == output.resolve():
        raise InputError(f"the build would overwrite {given}; name a copy outside results/")


def _settle_families(config: Config, user: Config) -> None:
    families, training = config["families"], config["training"]
    for family in families:
        family["pfam"] = [family_label(label) for label in family["pfam"]]
    training["families"] = [family_label(label) for label in training["families"]]
    names = [family["name"] for family in families]
    accessions = [accession for family in families for accession in family["pfam"]]
    if not families and config["catalog"]["source"] in ("pfam", "sifts"):
        raise InputError("families is empty")
    if "composites" not in user:
        config["composites"] = [
            composite
            for composite in config["composites"]
            if set(composite["of"]) <= set(names) and composite["name"] not in names
        ]
    if "families" not in user.get("training", {}):
        training["families"] = [label for label in training["families"] if label not in accessions]
    for values in (names + [composite["name"] for composite in config["composites"]], accessions):
        for value in values:
            if values.count(value) > 1:
                raise InputError(f"families: {value} is listed twice")
    for label in training["families"]:
        if label in accessions:
            raise InputError(f"training.families: {label} is one of the benchmark's families")
