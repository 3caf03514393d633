"""Writing a query as it lies on a hit, for a molecular viewer."""

import re
from pathlib import Path

import numpy as np

from surfdom.datatypes.mesh import Mesh
from surfdom.formats import ply
from surfdom.formats.pqr import read_pqr
from surfdom.methods.base import Description
from surfdom.methods.fit import Match, match_values
from surfdom.surface.accepting import read_surface
from surfdom.system.files import file_name, write_bytes, write_text

_UNMATCHED, _MATCHED = np.array([225, 225, 225]), np.array([0, 130, 90])


def write_superposed(
    folder: Path, name: str, query: Path, has_atoms: bool, match: Match, target: Description
) -> None:
    """A mesh coloured by its match and, for a query that we prepared, the atoms that lie beside its file."""
    stem = file_name(re.sub(r"[.:]", "_", name))[:150]
    moved = read_surface(query).moved(match.rotation, match.translation)
    values = match_values(moved, target)
    colours = np.rint(_UNMATCHED + values[:, None] * (_MATCHED - _UNMATCHED))
    write_bytes(
        folder / f"{stem}.ply", ply.encode_coloured(Mesh(moved.vertices, moved.faces, values), colours)
    )
    if has_atoms:
        atoms = read_pqr(query.with_name("protonated.pqr")).moved(match.rotation, match.translation)
        write_text(folder / f"{stem}.pdb", atoms.pdb_text(author_numbers=True))
