"""The digest of all that decides each rule whose files have fixed paths."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from surfdom.cache.code import code_digest
from surfdom.catalog.plan import Plan
from surfdom.catalog.sources import CACHE as CATALOGS
from surfdom.config.custom import custom_digest
from surfdom.dataset.gather import is_current
from surfdom.methods.registry import method_digest
from surfdom.system.files import read_json, sha256, short_digest
from surfdom.workflow import ownership, paths
from surfdom.workflow.arguments import Arguments
from surfdom.workflow.build import Build
from surfdom.workflow.structures import Structures

_checksum = cache(lambda name: sha256(Path(name)))


@dataclass(frozen=True)
class Step:
    digest: str
    check_way: Callable[[], None] = lambda: None  # raises if a user's file lies where it writes
    still_holds: Callable[[], bool] = lambda: True  # what its receipt cannot tell


class Steps:
    """Each method takes a rule's wildcards. Those from `assembly` on wait for the structures."""

    def __init__(self, build: Build, structures: Structures, await_structures: Callable[[], None]) -> None:
        self._build, self._arguments = build, Arguments(build)
        self._structures, self._await_structures = structures, await_structures

    def download(self, wildcards: Any) -> Step:
        return Step(short_digest(self._arguments.catalog_url(wildcards)))

    def benchmark(self, wildcards: Any) -> Step:
        return self._selection("datasets", self._arguments.benchmark(wildcards))

    def training(self, wildcards: Any) -> Step:
        return self._selection("training", self._arguments.training(wildcards))

    def fetching(self, wildcards: Any) -> Step:
        plan, fetched = (Path(path.format(set=wildcards.set)) for path in (paths.PLAN, paths.FETCHED))
        sources = self._build.config["structures"]["sources"]
        return Step(
            _digest("fetch", wildcards.set, sources, code=["dataset.gather"]),
            still_holds=lambda: is_current(Plan.load(plan), read_json(fetched), sources),
        )

    def assembly(self, wildcards: Any) -> Step:
        tracks = [self._meshes(wildcards.set, track) for track in self._build.config["tracks"]]
        if self._build.training_lock(wildcards):
            tracks.append(self.assembly(SimpleNamespace(set="training")).digest)
        digest = _digest("assemble", wildcards.set, tracks, self._arguments.layout(wildcards))
        return Step(digest, partial(ownership.check_dataset, wildcards.set))

    def export(self, wildcards: Any) -> Step:
        meshes = [self._meshes("datasets", track) for track in self._build.config["tracks"]]
        digest = _digest("export", meshes, self._arguments.export(wildcards), code=["learning.export"])
        return Step(digest, ownership.check_export)

    def index(self, wildcards: Any) -> Step:
        """A user's targets count by their names, sizes and times, since there may be very many."""
        settings = self._build.config["index"]
        files = [_stamps(Path(target)) for target in settings["targets"]]
        content = files or self._meshes("datasets", settings["track"])
        return Step(_digest("index", content, self._arguments.indexing(wildcards)), ownership.check_index)

    def descriptions(self, wildcards: Any) -> Step:
        return Step(self._described(wildcards.set, wildcards.entrant))

    def model(self, wildcards: Any) -> Step:
        key = wildcards.entrant
        digest = _digest("learn", self._described(self._build.examples(key) or "", key))
        model = Path(paths.MODEL.format(entrant=key))
        files, log = [model, model.with_name("loss.tsv")], paths.LOGS["learn"].format(entrant=key)
        return Step(digest, partial(ownership.check_files, files, ownership.MODEL, log))

    def matrix(self, wildcards: Any) -> Step:
        key, entrant = wildcards.entrant, self._build.entrant(wildcards)
        meshes = self._meshes("datasets", entrant.track)
        if entrant.kind == "reference":
            digest = _digest(key, meshes, code=["references.tables"])
        elif entrant.kind == "custom":
            digest = _digest(key, meshes, custom_digest(entrant.settings), code=["api.hosting"])
        elif entrant.kind == "matrix":
            file = _checksum(entrant.settings["file"])
            digest = _digest(key, meshes, entrant.settings, file, code=["evaluation.numbering"])
        elif self._build.examples(key):
            digest = _digest(key, self._described("datasets", key), self.model(wildcards).digest)
        else:
            supplied = [_checksum(file) for file in self._build.model(wildcards)]
            digest = _digest(key, self._described("datasets", key), supplied)
        files, log = [paths.MATRIX.format(entrant=key)], paths.LOGS["compare"].format(entrant=key)
        digest = _digest("compare", digest, code=["evaluation.matrices"])
        return Step(digest, partial(ownership.check_files, files, ownership.MATRIX, log))

    def similarities(self, _wildcards: Any) -> Step:
        digest = _digest("queries", self._meshes("datasets", "shape"), code=["references.tables"])
        check = partial(ownership.check_files, [paths.SIMILARITIES], ownership.SCORES, paths.LOGS["queries"])
        return Step(digest, check)

    def scores(self, wildcards: Any) -> Step:
        dataset = self.assembly(SimpleNamespace(set="datasets")).digest
        matrices = [self.matrix(SimpleNamespace(entrant=key)).digest for key in self._build.entrants]
        digest = _digest("score", dataset, matrices, self._arguments.scoring(wildcards), code=["api.scoring"])
        return Step(digest, ownership.check_scores)

    def report(self, wildcards: Any) -> Step:
        earlier = [self.scores(wildcards).digest, self.similarities(wildcards).digest]
        if paths.MANIFEST.format(set="training") in self._build.manifests:
            earlier.append(self.assembly(SimpleNamespace(set="training")).digest)
        return Step(_digest("report", earlier, code=["report.page"]), ownership.check_report)

    def _selection(self, name: str, arguments: list[str]) -> Step:
        """A download is not here yet, so it is the receipt that notices a new one."""
        tables = [
            _checksum(table) for table in self._build.tables if not Path(table).is_relative_to(CATALOGS)
        ]
        log = paths.LOGS["select"].format(set=name)
        return Step(
            _digest("select", name, arguments, tables, code=["catalog.planning"]),
            partial(ownership.check_files, [paths.SELECTIONS[name]], ownership.SELECTION, log),
        )

    def _meshes(self, name: str, track: str) -> str:
        """A track's meshes and their numbers, which the other track's settings do not touch."""
        self._await_structures()
        layout = [self._build.config[key] for key in ("seed", "ply_format")]
        if name == "datasets":
            layout.append(self._build.config["collection"]["max_identity"])
        elif self._build.config["training"]["table"]:  # it leaves out the benchmark's folds
            layout.append(self._structures.digests["datasets", "shape"])
        return _digest(self._structures.digests[name, track], layout, code=["dataset.assemble"])

    def _described(self, name: str, key: str) -> str:
        entrant = self._build.entrants[key]
        method = method_digest(entrant.name, entrant.track, int(self._build.config["seed"]), entrant.settings)
        return _digest("describe", name, self._meshes(name, entrant.track), method, code=["api.ranking"])


@cache
def _stamps(target: Path) -> str:
    if not target.is_dir():
        return short_digest([target.stat().st_size, target.stat().st_mtime_ns])
    from surfdom.index.sources import Source
    from surfdom.search.inputs import list_inputs

    listing = list_inputs([target], "shape", are_optional=True)
    return short_digest([Source(item).key for item in (*listing.inputs, *listing.archives)])


def _digest(*parts: Any, code: list[str] | None = None) -> str:
    return short_digest([parts, [code_digest(f"surfdom.{module}") for module in code or []]])
