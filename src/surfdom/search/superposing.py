"""Writing a query as it lies on a hit, for a molecular viewer."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from surfdom.dataset.guarding import check_outputs
from surfdom.datatypes.mesh import Mesh
from surfdom.formats import ply
from surfdom.methods.poses import COLUMNS, Match, PoseMethod
from surfdom.search.inputs import MARK, is_superposed
from surfdom.search.matching import asked
from surfdom.search.subjects import Subject
from surfdom.system.files import file_name, write_bytes

_UNMATCHED, _MATCHED = np.array([225, 225, 225]), np.array([0, 130, 90])


def write_superposed(
    folder: Path,
    hits: pd.DataFrame,
    queries: Sequence[Subject],
    targets: Sequence[Subject],
    method: PoseMethod,
    inputs: Sequence[Path],
) -> None:
    """For each hit a mesh coloured by its match, a structure's atoms and its ligand's. Earlier files go."""
    read = {path.resolve() for path in inputs}
    earlier = {path for path in folder.glob("*_*.p[ld][yb]") if path.is_file() and is_superposed(path)}
    for at, rows in hits.groupby("query"):
        query = queries[int(str(at))]
        assert query.mesh is not None
        mesh, atoms = query.mesh(), query.atoms()
        takes_part = method.takes_part(asked(method, query), mesh.vertices) if query.site else True
        start = f"{int(str(at)) + 1}_{_stem(query.name)[:60]}_" * (len(queries) > 1)
        for rank, (target, row) in enumerate(
            zip(rows["target"], rows[COLUMNS].to_numpy(float), strict=True), 1
        ):
            stem, match = f"{start}{rank}_{_stem(targets[target].name)}"[:200], Match.from_row(row)
            moved = mesh.moved(match.rotation, match.translation)
            values = method.match_values(moved, method.as_target(targets[target].description())) * takes_part
            colours = np.rint(_UNMATCHED + values[:, None] * (_MATCHED - _UNMATCHED))
            files = {
                folder / f"{stem}.ply": ply.encode_coloured(
                    Mesh(moved.vertices, moved.faces, values), colours, MARK
                )
            }
            if atoms is not None:
                text = atoms.moved(match.rotation, match.translation).pdb_text(author_numbers=True)
                files[folder / f"{stem}.pdb"] = f"REMARK 999 {MARK}\n{text}".encode()
            if query.site and query.site.ligand:
                text = query.site.ligand_text(match.rotation, match.translation)
                files[folder / f"{stem}_ligand.pdb"] = f"REMARK 999 {MARK}\n{text}".encode()
            check_outputs(files, [path for path in files if path.resolve() in read])
            for path, content in files.items():
                write_bytes(path, content)
            earlier -= set(files)
    for path in (path for path in earlier if path.resolve() not in read):
        path.unlink()


def _stem(name: str) -> str:
    return file_name(re.sub(r"[.:]", "_", Path(name).name))[:148]
