"""surfdom for Python programs. docs/python.md describes each name here; all other modules are internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from surfdom.api.comparing import compare, match, read_mesh
    from surfdom.api.preparing import prepare
    from surfdom.api.scoring import score
    from surfdom.api.searching import search
    from surfdom.dataset.layout import load_dataset
    from surfdom.datatypes.mesh import Mesh
    from surfdom.errors import SurfdomError
    from surfdom.learning.loading import SurfaceDataset

__all__ = [
    "Mesh",
    "SurfaceDataset",
    "SurfdomError",
    "compare",
    "load_dataset",
    "match",
    "prepare",
    "read_mesh",
    "score",
    "search",
]
# Imported on first use, so that preparing a structure does not wait for Numba and pandas.
_HOMES = {
    "Mesh": "datatypes.mesh",
    "SurfaceDataset": "learning.loading",
    "SurfdomError": "errors",
    "load_dataset": "dataset.layout",
    "prepare": "api.preparing",
    "score": "api.scoring",
    "search": "api.searching",
    **dict.fromkeys(("compare", "match", "read_mesh"), "api.comparing"),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"surfdom.{_HOMES[name]}"), name)
