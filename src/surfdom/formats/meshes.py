"""Reading PLY and OFF meshes, and writing PLY."""

from pathlib import Path

from surfdom.datatypes.mesh import Mesh
from surfdom.errors import InputError
from surfdom.formats import meshlab, ply
from surfdom.system.files import check_size, write_bytes

MESH_SUFFIXES = (".ply", ".off")
MAX_MESH_MB = 1000


def write_mesh(path: Path, mesh: Mesh, ascii_ply: bool = False) -> None:
    write_bytes(path, ply.encode(mesh, ascii_ply))


def read_mesh(path: Path) -> Mesh:
    """Read a mesh as it is stored. `surface.accepting` also checks that it is a usable surface."""
    check_size(path, MAX_MESH_MB)
    content = path.read_bytes()
    try:
        return ply.decode(content) or meshlab.load(path, ply.has_quality(content))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
