"""Which methods a configuration runs, and on which tracks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from surfdom.config.schema import suggestion
from surfdom.errors import InputError
from surfdom.methods.registry import INSTALL_TORCH, METHODS, check_options, check_usable

REFERENCES = ("tmalign",)
Kind = Literal["method", "control", "reference", "custom", "matrix"]


@dataclass(frozen=True)
class Entrant:
    """One matrix to score. `settings` are a method's options, or a user's entry in the configuration."""

    name: str
    track: str
    kind: Kind
    settings: Mapping[str, Any]


def entrants(config: Mapping[str, Any]) -> list[Entrant]:
    found = []
    for track in config["tracks"]:
        for name in config["methods"]:
            if name in REFERENCES and track == min(config["tracks"], key=("shape", "electro").index):
                found.append(Entrant(name, track, "reference", {}))
            elif name in METHODS and track in METHODS[name].tracks:
                kind: Kind = "control" if name == "volume" else "method"
                found.append(Entrant(name, track, kind, config["method_options"].get(name, {})))
        for entry in config["custom_methods"]:
            if track in entry["tracks"]:
                found.append(Entrant(entry["name"], track, "custom", entry))
        found += [Entrant(e["name"], track, "matrix", e) for e in config["matrices"] if e["track"] == track]
    return found


def supplied_model(config: Mapping[str, Any], method: str, track: str) -> str | None:
    folders = (m["folder"] for m in config["models"] if (m["method"], m["track"]) == (method, track))
    return next(folders, None)


def settle_methods(config: dict[str, Any], are_chosen: bool) -> None:
    """A method that cannot run is an error if the user chose it. Otherwise it goes to `skipped_methods`."""
    for entry in (*config["models"], *config["matrices"]):
        entry.setdefault("track", "shape")
    for entry in config["custom_methods"]:
        entry.setdefault("tracks", config["tracks"][:1])
        if ("command" in entry) == ("function" in entry):
            raise InputError(f"custom_methods: {entry['name']} needs either a command or a function")
    _check_names(config)
    for name, options in config["method_options"].items():
        check_options(name, options)

    skipped = {}
    has_labels = config["training"]["table"] or len(config["training"]["families"]) >= 2
    for name in (name for name in config["methods"] if name in METHODS):
        info = METHODS[name]
        tracks = [track for track in config["tracks"] if track in info.tracks]
        to_train = [track for track in tracks if supplied_model(config, name, track) is None]
        if are_chosen:
            check_usable(name)
        if not info.is_installed:
            skipped[name] = f"PyTorch is not installed; {INSTALL_TORCH}"
        elif not tracks:
            skipped[name] = "it needs the shape track"
        elif info.learns_from == "training" and to_train and not has_labels:
            skipped[name] = (
                "it learns from labels, and needs two training.families, a training.table or a model"
            )
        if are_chosen and name in skipped:
            raise InputError(f"methods: {name} cannot run: {skipped[name]}")
    config["methods"] = [name for name in config["methods"] if name not in skipped]
    config["skipped_methods"] = skipped


def _check_names(config: dict[str, Any]) -> None:
    learners = [name for name, info in METHODS.items() if info.learns_from != "nothing"]
    custom = [entry["name"] for entry in (*config["custom_methods"], *config["matrices"])]
    for key, names, known in (
        ("methods", config["methods"], [*METHODS, *REFERENCES, *custom]),
        ("method_options", config["method_options"], list(METHODS)),
        ("models", [model["method"] for model in config["models"]], learners),
    ):
        for name in names:
            if name not in known:
                raise InputError(f"{key}: unknown method '{name}'; {suggestion(str(name), known)}")
    places = [(entry["name"], track) for entry in config["custom_methods"] for track in entry["tracks"]]
    places += [(entry["name"], entry["track"]) for entry in config["matrices"]]
    for name, track in places:
        if name in (*METHODS, *REFERENCES, "chance") or places.count((name, track)) > 1:
            raise InputError(f"the method name '{name}' is taken; give yours another")
        if track not in config["tracks"]:
            raise InputError(f"the method '{name}' is for the {track} track, which `tracks` leaves out")
