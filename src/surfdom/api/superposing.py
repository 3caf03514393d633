"""Writing a query as it lies on a hit, for a molecular viewer."""

import re
from pathlib import Path

import numpy as np

from surfdom.datatypes.chain import Chain
from surfdom.datatypes.mesh import Mesh
from surfdom.formats import ply
from surfdom.methods.base import Description
from surfdom.methods.poses import Match, PoseMethod
from surfdom.system.files import file_name

_UNMATCHED, _MATCHED = np.array([225, 225, 225]), np.array([0, 130, 90])
_MARK = "a query, superposed by surfdom"


def superposed_files(
    name: str, query: Mesh, atoms: Chain | None, method: PoseMethod, match: Match, target: Description
) -> dict[str, bytes]:
    """A mesh coloured by its match and, for a query that was a structure, its atoms."""
    stem = file_name(re.sub(r"[.:]", "_", name))[:150]
    moved = query.moved(match.rotation, match.translation)
    values = method.match_values(moved, target)
    colours = np.rint(_UNMATCHED + values[:, None] * (_MATCHED - _UNMATCHED))
    files = {f"{stem}.ply": ply.encode_coloured(Mesh(moved.vertices, moved.faces, values), colours, _MARK)}
    if atoms is not None:
        text = atoms.moved(match.rotation, match.translation).pdb_text(author_numbers=True)
        files[f"{stem}.pdb"] = f"REMARK 999 {_MARK}\n{text}".encode()
    return files


def is_superposed(path: Path) -> bool:
    with path.open("rb") as stream:
        return _MARK.encode() in stream.read(100)
