"""A query or a target, wherever it comes from."""

from collections.abc import Callable
from dataclasses import dataclass

from surfdom.datatypes.chain import Chain
from surfdom.datatypes.mesh import Mesh
from surfdom.datatypes.trace import Residues
from surfdom.methods.base import Description
from surfdom.search.sites import Site


@dataclass(frozen=True, eq=False, slots=True)
class Subject:
    name: str
    label: str
    description: Callable[[], Description]
    residues: Callable[[], Residues | None]
    mesh: Callable[[], Mesh] | None = None  # a target of an index has none
    atoms: Callable[[], Chain | None] = lambda: None
    sketch: Callable[[], Description] | None = None  # only a target of an index has one
    site: Site | None = None  # only a query has one
