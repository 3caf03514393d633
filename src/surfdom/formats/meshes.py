"""Reading meshes in the formats that surface programs write, and writing PLY."""

import io
import re
import warnings
from pathlib import Path

import numpy as np

from surfdom.datatypes.mesh import Mesh
from surfdom.errors import InputError
from surfdom.formats import ply
from surfdom.system.files import check_lines, check_size, read_uncompressed, write_bytes

MESH_ENDING = re.compile(r"\.(ply|off|obj|stl|vert|face)(\.gz)?$", re.IGNORECASE)
MAX_MESH_MB = 1000
MAX_MESH_LINES = 30_000_000
Arrays = tuple[np.ndarray, np.ndarray, np.ndarray | None]


def write_mesh(path: Path, mesh: Mesh, ascii_ply: bool = False) -> None:
    write_bytes(path, ply.encode(mesh, ascii_ply))


def mesh_kind(path: Path) -> str | None:
    ending = MESH_ENDING.search(path.name)
    return ending[1].lower() if ending else None


def mesh_files(path: Path) -> list[Path]:
    """MSMS writes a surface as two files, and either name stands for both."""
    ending = MESH_ENDING.search(path.name)
    if ending is None or ending[1].lower() not in ("vert", "face"):
        return [path]
    kinds = ("VERT", "FACE") if ending[1].isupper() else ("vert", "face")
    return [path.with_name(path.name[: ending.start(1)] + kind + (ending[2] or "")) for kind in kinds]


def read_mesh(path: Path) -> Mesh:
    """Read a mesh as it is stored. `surface.accepting` also checks that it is a usable surface."""
    kind = mesh_kind(path)
    if kind is None:
        raise InputError(f"{path}: not a mesh (.ply, .off, .obj, .stl, or MSMS's .vert and .face)")
    for file in mesh_files(path):
        check_size(file, MAX_MESH_MB)
    try:
        contents = [read_uncompressed(file, MAX_MESH_MB) for file in mesh_files(path)]
        if kind == "ply" and (plain := ply.decode(contents[0])):
            return plain
        with warnings.catch_warnings(action="ignore"):
            if kind in ("vert", "face"):
                return _checked(*_msms(*contents))
            return _checked(*(_off(contents[0]) if kind == "off" else _by_trimesh(contents[0], kind)))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path}: {str(error).splitlines()[0][:200]}") from None


def _checked(vertices: np.ndarray, faces: np.ndarray, potential: np.ndarray | None) -> Mesh:
    if (
        vertices.ndim != 2
        or vertices.shape[1] != 3
        or (potential is not None and len(potential) != len(vertices))
    ):
        raise ValueError("its vertices are damaged")
    if faces.size and not 0 <= faces.min() <= faces.max() < len(vertices):
        raise ValueError("a face names a vertex that does not exist")
    values = None if potential is None else potential.astype(np.float32)
    return Mesh(vertices.astype(np.float32), faces.reshape(-1, 3).astype(np.int32), values)


def _by_trimesh(content: bytes, kind: str) -> Arrays:
    """It is plain Python, so no file can crash the process. From a stream it opens no other file."""
    from trimesh.exchange import obj, stl
    from trimesh.exchange.ply import load_ply

    if content.isascii():
        content = content.replace(b"\r", b"\n" * (b"\n" not in content))
    counts = ply.declared_counts(content) if kind == "ply" else {}
    if sum(counts.values()) > len(content):
        raise ValueError(f"cut short: its header claims {max(counts.values()):,} elements")
    if kind == "obj":  # normals and texture places would split the vertices
        lines = (line for line in _lines(content) if line[:2] in ("v ", "v\t", "f ", "f\t"))
        content = re.sub(r"/\S*", "", "\n".join(" ".join(line.split()) for line in lines)).encode() + b"\n"
    try:
        if kind == "ply":
            loaded = load_ply(io.BytesIO(content), fix_texture=False, skip_materials=True)
        else:
            loaded = (obj.load_obj if kind == "obj" else stl.load_stl)(io.BytesIO(content))
        pieces = list(loaded["geometry"].values()) if "geometry" in loaded else [loaded]
        if not pieces:
            return np.empty((0, 3)), np.empty((0, 3)), None
        vertices = [np.asarray(piece["vertices"], float) for piece in pieces]
        starts = np.cumsum([0, *map(len, vertices)])
        faces = [_fans(piece.get("faces", [])) + start for piece, start in zip(pieces, starts, strict=False)]
        potential = None
        if kind == "ply" and ply.has_quality(content):
            potential = np.asarray(loaded["metadata"]["_ply_raw"]["vertex"]["data"]["quality"], float).ravel()
        result = np.vstack(vertices), np.vstack(faces), potential
    except Exception as error:  # it raises whatever its arrays do
        raise ValueError(f"not a readable {kind.upper()} file ({error})") from None
    if len(result[0]) < counts.get("vertex", 0) or len(result[1]) < counts.get("face", 0):
        raise ValueError("the file is cut short")
    return result


def _off(content: bytes) -> Arrays:
    """No library reads NanoShaper's OFF+A and OFF+N, or counts that are joined to the keyword."""
    lines = _lines(content)
    keyword = re.match(r"[A-Z]*OFF(\+[A-Z+]+)?", lines[0].upper()) if lines else None
    if keyword:
        lines[:1] = filter(None, [lines[0][keyword.end() :].strip()])
    counts = re.match(r"(\d+)\s+(\d+)", lines[0]) if lines else None
    if counts is None:
        raise ValueError("not an OFF file: the counts of vertices and faces are missing")
    vertex_count, face_count = map(int, counts.groups())
    if len(lines) <= vertex_count + face_count:
        raise ValueError(f"cut short: its header claims {vertex_count:,} vertices and {face_count:,} faces")
    faces = [line.split() for line in lines[1 + vertex_count : 1 + vertex_count + face_count]]
    polygons = [list(map(int, fields[1 : 1 + int(fields[0])])) for fields in faces]
    if any(len(polygon) != int(fields[0]) for polygon, fields in zip(polygons, faces, strict=True)):
        raise ValueError("a face has too few vertices")
    return _columns(lines[1 : 1 + vertex_count], float), _fans(polygons), None


def _msms(vertices: bytes, faces: bytes) -> Arrays:
    """Each has an optional header, whose last line holds four counts and settings. Faces count from 1."""
    rows = [_lines(content) for content in (vertices, faces)]
    for lines in rows:
        header = re.fullmatch(r"(\d+)\s+\d+(\s+\d*\.\d+){2}", lines[0]) if lines else None
        if header and int(lines.pop(0).split()[0]) > len(lines):
            raise ValueError("the file is cut short")
    return _columns(rows[0], float), _columns(rows[1], np.int64) - 1, None


def _lines(content: bytes) -> list[str]:
    text = check_lines(content.decode("utf-8-sig", errors="replace"), MAX_MESH_LINES)
    return [line for line in (line.partition("#")[0].strip() for line in text.splitlines()) if line]


def _columns(lines: list[str], kind: type) -> np.ndarray:
    return np.loadtxt(lines, kind, usecols=(0, 1, 2), ndmin=2).reshape(-1, 3)


def _fans(polygons: list[list[int]] | np.ndarray) -> np.ndarray:
    if isinstance(polygons, np.ndarray) and polygons.shape[1:] == (3,):
        return polygons.astype(np.int64)
    triangles = [(p[0], p[at], p[at + 1]) for p in polygons for at in range(1, len(p) - 1)]
    return np.array(triangles, np.int64).reshape(-1, 3)
