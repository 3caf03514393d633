"""Comparing two meshes."""

import warnings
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
    """Read a mesh in Å. What had to be mended is a warning, and stays in its `repairs`."""
    return _announced(read_surface(Path(file)), file)


def compare(query: Surface, target: Surface, method: str = "fit", track: str = "shape") -> float:
    """The dissimilarity by a method that needs no training. Lower is more alike."""
    if method_info(method).learns_from != "nothing":
        raise InputError(f"the method {method} needs a trained model; use `search` with one")
    if method_info(method).uses_collection:
        raise InputError(f"the method {method} uses a whole collection; use `search` with one")
    chosen = create_method(method, track)
    ours = chosen.as_query(_described(chosen, query, "the query"))
    return float(chosen.compare([ours], [_described(chosen, target, "the target")])[0, 0])


def match(query: Surface, target: Surface, track: str = "shape") -> Match:
    """Where the query best lies on the target, and how well."""
    fit = create_pose_method("fit", track)
    ours = fit.as_query(_described(fit, query, "the query"))
    return fit.match(ours, fit.as_target(_described(fit, target, "the target")))


def _described(method: Method, surface: Surface, role: str) -> Description:
    if isinstance(surface, Mesh):
        return method.describe(on_track(_announced(usable_surface(surface, role), role), method.track, role))
    return method.describe(on_track(read_mesh(surface), method.track, surface))


def _announced(mesh: Mesh, name: object) -> Mesh:
    if mesh.repairs:
        warnings.warn(f"mended {name}: {', '.join(mesh.repairs)}", stacklevel=3)
    return mesh
