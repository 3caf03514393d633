"""A search's inputs as meshes. Structures are prepared into the cache, as the target dataset's were."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from surfdom.api.inputs import Input
from surfdom.cache.code import code_digest
from surfdom.config.layers import merged, preparation_settings
from surfdom.dataset.folders import is_dataset_file, stored_manifest
from surfdom.datatypes.chain import Chain
from surfdom.datatypes.mesh import Mesh
from surfdom.datatypes.residues import tidy_ranges
from surfdom.errors import InputError, StructureError
from surfdom.methods.descriptions import FOREIGN, MeshSource
from surfdom.preparation.prepared import Prepared
from surfdom.preparation.recipe import Recipe
from surfdom.preparation.stages import STAGES, require_programs, stage_settings
from surfdom.preparation.tasks import Task, Worker
from surfdom.structure.read import read_content
from surfdom.system.files import short_digest


def settings_for(inputs: Sequence[Input], track: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """The user's settings, over those that the datasets among the inputs were built with."""
    tracks = {"tracks": list({"shape": None, track: None})}
    sections = {stage.section for stage in STAGES.values()}
    found: dict[Path, dict[str, Any]] = {}
    for folder in dict.fromkeys(filter(None, (_dataset_of(item.file) for item in inputs))):
        if manifest := stored_manifest(folder):
            built = {
                name: values for name, values in manifest.get("settings", {}).items() if name in sections
            }
            found[folder] = preparation_settings([], merged([built, given, tracks]))
    if not found:
        return preparation_settings([], merged([given, tracks]))
    (first, settings), *others = found.items()
    for folder, theirs in others if any(item.is_structure for item in inputs) else ():
        for stage, values in stage_settings(settings).items():
            for key in (key for key, value in stage_settings(theirs)[stage].items() if value != values[key]):
                raise InputError(
                    f"{first} and {folder} were built with different {STAGES[stage].section}.{key}; search "
                    "them one at a time, or say with --configfile how structures are to be prepared"
                )
    return settings


@dataclass
class Surfaces:
    config: Mapping[str, Any]
    cache: Path
    _listed: dict[Path, set[str]] = field(default_factory=dict)

    @cached_property
    def _recipe(self) -> Recipe:
        require_programs(self.config)
        return Recipe(self.config, self.cache)

    def source(self, item: Input) -> MeshSource:
        if not item.is_structure:
            source = MeshSource.file(item.file, is_ours=False)
            # A mesh that a manifest lists has been checked, and is used just as a build uses it.
            checksum, folder = source.digest.removeprefix(FOREIGN), _dataset_of(item.file)
            if folder and folder not in self._listed:
                self._listed[folder] = set((stored_manifest(folder) or {}).get("files", {}).values())
            return (
                MeshSource.file(item.file, digest=checksum)
                if folder and checksum in self._listed[folder]
                else source
            )
        preparation = self._preparation(item)
        digest = short_digest([[Path(entry).name for entry in preparation.tasks], code_digest(__name__)])
        return MeshSource(item.name, digest, preparation.mesh, cpu_s=2.0)

    def atoms(self, item: Input) -> Chain | None:
        return self._preparation(item).prepared().chain if item.is_structure else None

    def _preparation(self, item: Input) -> "_Preparation":
        try:
            checksum = hashlib.sha256(read_content(item.file)).hexdigest()
        except StructureError as error:
            raise InputError(f"{item.name}: {error.reason}") from None
        entries = self._recipe.add(
            str(item.file.absolute()), checksum, item.chain, tidy_ranges(item.residues), item.assembly
        )
        tasks = {entry: self._recipe.tasks[entry] for entry in entries.values()}
        return _Preparation(item.name, tasks, self.config["time_limit_s"])


@dataclass(frozen=True)
class _Preparation:
    name: str
    tasks: dict[str, Task]
    time_limit_s: float

    def prepared(self) -> Prepared:
        worker = Worker(self.tasks.__getitem__, self.time_limit_s)
        stages = {task.stage: entry for entry, task in self.tasks.items() if task.stage != "cleaned"}
        try:
            return Prepared.of(
                **{stage: worker.read(stage, entry).product for stage, entry in stages.items()}
            )
        except StructureError as error:
            raise InputError(f"{self.name}: {error.reason}") from None

    def mesh(self) -> Mesh:
        return self.prepared().mesh


def _dataset_of(file: Path) -> Path | None:
    path = file.absolute()
    return path.parents[2] if path.parts[3:] and is_dataset_file("/".join(path.parts[-3:])) else None
