"""An index's targets as subjects, and queries prepared as those were."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from surfdom.errors import InputError
from surfdom.index.describing import surface_of
from surfdom.index.store import Index, Indexed
from surfdom.methods.base import Description
from surfdom.methods.descriptions import on_track
from surfdom.methods.fit import backbone
from surfdom.methods.fit.packing import packed
from surfdom.search.inputs import Input
from surfdom.search.subjects import Subject


def indexed_targets(index: Index) -> list[Subject]:
    return [Subject(t.name, t.label, t.arrays, t.residues, sketch=partial(_sketch, t)) for t in index.targets]


def packed_query(item: Input, config: Mapping[str, Any]) -> tuple[Subject, tuple[str, ...]] | InputError:
    """With what was mended of it."""
    try:
        mesh, residues, _ = surface_of(item, config)
        arrays = packed(on_track(mesh, config["tracks"][-1], item.name))
    except InputError as error:
        return error
    describe, again = partial(_same, arrays), partial(_part, item, config)
    return Subject(
        item.name, item.label, describe, partial(_same, residues), partial(again, 0), partial(again, 2)
    ), mesh.repairs


def _sketch(target: Indexed) -> Description:
    """An index that another network made lacks this one's backbones, which then come from the fields."""
    keys = ("sketch", "frame", backbone.name())
    return target.arrays(*keys) if keys[-1] in target.places else target.arrays()


def _part(item: Input, config: Mapping[str, Any], at: int) -> Any:
    return surface_of(item, config)[at]


def _same(value: Any) -> Any:
    return value
