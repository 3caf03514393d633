"""A search's inputs as meshes. Structures are prepared into the cache, as the target dataset's were."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from surfdom.cache.code import code_digest
from surfdom.config.layers import merged, preparation_settings
from surfdom.dataset.folders import is_dataset_file, stored_manifest
from surfdom.datatypes.chain import Chain
from surfdom.datatypes.mesh import Mesh
from surfdom.datatypes.residues import tidy_ranges
from surfdom.datatypes.trace import Residues
from surfdom.errors import InputError, StructureError
from surfdom.formats.maps import is_map, read_map
from surfdom.formats.pqr import read_pqr
from surfdom.methods.descriptions import FOREIGN, MeshSource
from surfdom.methods.runner import Runner
from surfdom.preparation.prepared import Prepared
from surfdom.preparation.recipe import Recipe
from surfdom.preparation.stages import STAGES, require_programs, stage_settings
from surfdom.preparation.tasks import Task, Worker
from surfdom.search.inputs import Input, printable
from surfdom.search.subjects import Subject
from surfdom.structure.read import read_content
from surfdom.surface.accepting import read_surface, usable_surface
from surfdom.system.files import sha256, short_digest, structure_stem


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
class Usable:
    """The inputs that could be described. A bad file stops a search only if it was named."""

    subjects: list[Subject] = field(default_factory=list)
    sources: list[MeshSource] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    notes: dict[str, Sequence[str]] = field(default_factory=dict)

    def skip(self, item: Input, problem: InputError) -> None:
        if not item.is_optional:
            raise problem
        self.skipped.append(printable(str(problem)))

    def check(self, what: str, passed_over: list[str]) -> None:
        if not self.subjects:
            raise InputError(next(iter([*self.skipped, *passed_over]), f"there are no {what}"))

    @property
    def mended(self) -> list[str]:
        return [f"{name}: {', '.join(repairs)}" for name, repairs in self.notes.items() if repairs]


def file_mesh(item: Input) -> Mesh:
    """Of a mesh file or a map."""
    if not is_map(item.file):
        return read_surface(item.file)
    from surfdom.surface.contouring import contour

    try:
        mesh = contour(read_map(item.file), item.level)
    except ValueError as error:
        raise InputError(f"{item.name}: {error}") from None
    return replace(usable_surface(mesh, item.name), repairs=mesh.repairs)


def file_residues(item: Input) -> Residues | None:
    """A dataset's mesh has its atoms beside it."""
    if (folder := _dataset_of(item.file)) is None:
        return None
    atoms = folder / "structures" / item.file.parent.name / f"{item.file.name.partition('_')[0]}.pqr"
    return (
        Residues.of(read_pqr(atoms, alpha_carbons_only=True), item.chain or "") if atoms.is_file() else None
    )


@dataclass
class Surfaces:
    config: Mapping[str, Any]
    cache: Path
    _listed: dict[Path, set[str]] = field(default_factory=dict)

    @cached_property
    def _recipe(self) -> Recipe:
        require_programs(self.config)
        return Recipe(self.config, self.cache)

    def usable(self, items: Sequence[Input], runner: Runner) -> Usable:
        """Prepare and describe. One model in two formats counts once."""
        usable, sources = Usable(), dict[Input, MeshSource]()
        for item in items:
            try:
                sources[item] = self._source(item)
            except InputError as error:
                usable.skip(item, error)
            except OSError as error:
                usable.skip(item, InputError(f"{item.name}: {error.strerror}"))
        problems, stored = runner.problems(list(sources.values())), runner.stored(list(sources.values()))
        stems = Counter(structure_stem(item.file.name) for item in sources if item.is_structure)
        seen = set()
        for at, (item, source) in enumerate(sources.items()):
            if at in problems:
                usable.skip(item, problems[at])
                continue
            residues: Callable[[], Residues | None] = partial(file_residues, item)
            atoms = None
            if item.is_structure:
                preparation, stem = self._preparation(item), structure_stem(item.file.name)
                residues, atoms = partial(preparation.residues), preparation.atoms
                if (
                    stems[stem] > 1
                    and (model := (stem, preparation.residues().alpha_carbons.tobytes())) in seen
                ):
                    continue
                seen |= {model} if stems[stem] > 1 else set()
            describe = partial(stored.__getitem__, at)
            usable.subjects.append(
                Subject(item.name, item.label, describe, residues, source.load, atoms or (lambda: None))
            )
            usable.sources.append(source)
            usable.notes[item.name] = source.repairs
        return usable

    def _source(self, item: Input) -> MeshSource:
        if is_map(item.file):
            digest = short_digest([sha256(item.file), item.level, code_digest(__name__)])
            return MeshSource(
                item.name, digest, partial(file_mesh, replace(item, file=item.file.absolute())), cpu_s=1.0
            )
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

    def residues(self) -> Residues:
        entry = next(entry for entry, task in self.tasks.items() if task.stage == "cleaned")
        atoms = Worker(self.tasks.__getitem__, self.time_limit_s).read("cleaned", entry).product
        return Residues.of(atoms.chain.shifted(atoms.origin), atoms.record["chain"])

    def atoms(self) -> Chain:
        return self.prepared().chain

    def mesh(self) -> Mesh:
        return self.prepared().mesh


def _dataset_of(file: Path) -> Path | None:
    path = file.absolute()
    return path.parents[2] if path.parts[3:] and is_dataset_file("/".join(path.parts[-3:])) else None
