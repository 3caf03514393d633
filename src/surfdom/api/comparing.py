"""Comparing two meshes."""

from pathlib import Path

from surfdom.datatypes.mesh import Mesh
from surfdom.errors import InputError
from surfdom.methods.base import Description, Method
from surfdom.methods.descriptions import on_track
from surfdom.methods.poses import Match
from surfdom.methods.registry import create_method, create_pose_method, method_info
from surfdom.surface.accepting import read_surface, usable_surface

Surface = Mesh | str | Path


def read_mesh(file: str | Path) -> Mesh:
    """Read a closed PLY or OFF mesh in Å."""
    return read_surface(Path(file))


def compare(query: Surface, target: Surface, method: str = "fit", track: str = "shape") -> float:
    """The dissimilarity by a method that needs no training. Lower is more alike."""
    if method_info(method).learns_from != "nothing":
        raise InputError(f"the method {method} needs a trained model; use `search` with one")
    chosen = create_method(method, track)
    ours = chosen.as_query(_described(chosen, query, "the query"))
    return float(chosen.compare([ours], [_described(chosen, target, "the target")])[0, 0])


def match(query: Surface, target: Surface, track: str = "shape") -> Match:
    """Where the query best lies on the target, and how well."""
    fit = create_pose_method("fit", track)
    return fit.match(fit.as_query(_described(fit, query, "the query")), _described(fit, target, "the target"))


def _described(method: Method, surface: Surface, role: str) -> Description:
    if isinstance(surface, Mesh):
        return method.describe(on_track(usable_surface(surface, role), method.track, role))
    return method.describe(on_track(read_mesh(surface), method.track, surface))
