"""Reading PLY and OFF meshes, and writing PLY."""

import re
from pathlib import Path

import numpy as np

from surfdom.common import meshlab
from surfdom.common.errors import InputError
from surfdom.common.files import check_size, write_bytes
from surfdom.common.mesh import Mesh

MESH_SUFFIXES = (".ply", ".off")
MAX_MESH_MB = 1000
_BINARY = "binary_little_endian"
_FACE = np.dtype([("corners", "u1"), ("indices", "<i4", 3)])


def write_mesh(path: Path, mesh: Mesh, ascii_ply: bool = False) -> None:
    """Write float32 PLY. The potential, if any, is the vertex property `quality`."""
    write_bytes(path, ply_bytes(mesh, ascii_ply))


def write_coloured_mesh(path: Path, mesh: Mesh, colours: np.ndarray) -> None:
    """Write ASCII PLY with a colour at each vertex, the one kind that both MeshLab and PyMOL show."""
    assert mesh.potential is not None
    properties = b"".join(b"property uchar %s\n" % name for name in (b"red", b"green", b"blue"))
    header = _header("ascii", len(mesh.vertices), len(mesh.faces), True)
    columns = np.column_stack([mesh.vertices, mesh.potential, colours])
    body = _lines("%.3f %.3f %.3f %.3f %d %d %d", columns) + _lines("3 %d %d %d", mesh.faces)
    write_bytes(path, header.replace(b"element face", properties + b"element face") + body)


def ply_bytes(mesh: Mesh, ascii_ply: bool = False) -> bytes:
    has_potential = mesh.potential is not None
    columns = mesh.vertices if mesh.potential is None else np.column_stack([mesh.vertices, mesh.potential])
    header = _header("ascii" if ascii_ply else _BINARY, len(columns), len(mesh.faces), has_potential)
    if ascii_ply:
        vertex = " ".join(["%.9g"] * columns.shape[1])
        return header + _lines(vertex, columns.astype(np.float32)) + _lines("3 %d %d %d", mesh.faces)
    faces = np.empty(len(mesh.faces), _FACE)
    faces["corners"], faces["indices"] = 3, mesh.faces
    return header + columns.astype("<f4").tobytes() + faces.tobytes()


def read_mesh(path: Path) -> Mesh:
    """Read a mesh as it is stored. `surface.checks.read_surface` also checks that it is a usable surface."""
    check_size(path, MAX_MESH_MB)
    content = path.read_bytes()
    header = content[: content.find(b"end_header") + len(b"end_header\n")]
    has_potential = re.search(rb"element vertex(?:(?!element).)*? quality\s", header, re.DOTALL) is not None
    counts = [int(count) for count in re.findall(rb"element \w+ (\d+)", header)]
    if len(counts) != 2 or header != _header(_BINARY, counts[0], counts[1], has_potential):
        return meshlab.load(path, has_potential)

    # Our own layout maps straight onto arrays, far faster than a general reader.
    width = 4 if has_potential else 3
    faces_start = len(header) + 4 * width * counts[0]
    if len(content) < faces_start + _FACE.itemsize * counts[1]:
        raise InputError(f"{path}: the file is cut short")
    columns = np.frombuffer(content, "<f4", width * counts[0], len(header)).reshape(-1, width)
    faces = np.frombuffer(content, _FACE, counts[1], faces_start)
    if np.any(faces["corners"] != 3):
        return meshlab.load(path, has_potential)
    indices = faces["indices"].copy()
    if indices.size and not 0 <= indices.min() <= indices.max() < counts[0]:
        raise InputError(f"{path}: a face names a vertex that does not exist")
    return Mesh(columns[:, :3].copy(), indices, columns[:, 3].copy() if has_potential else None)


def _header(encoding: str, vertices: int, faces: int, has_potential: bool) -> bytes:
    names = ["x", "y", "z", "quality"][: 3 + has_potential]
    lines = [
        "ply",
        f"format {encoding} 1.0",
        f"element vertex {vertices}",
        *(f"property float {name}" for name in names),
        f"element face {faces}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    return "\n".join(lines).encode()


def _lines(template: str, rows: np.ndarray) -> bytes:
    return (f"{template}\n" * len(rows) % tuple(rows.ravel().tolist())).encode()
