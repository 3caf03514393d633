"""The plain PLY layout that we and PyMeshLab write: positions, an optional `quality`, and triangles."""

import re

import numpy as np

from surfdom.datatypes.mesh import Mesh

_BINARY = "binary_little_endian"
_FACE = np.dtype([("corners", "u1"), ("indices", "<i4", 3)])


def encode(mesh: Mesh, as_text: bool = False) -> bytes:
    """In float32. The potential, if any, is the vertex property `quality`."""
    has_potential = mesh.potential is not None
    columns = mesh.vertices if mesh.potential is None else np.column_stack([mesh.vertices, mesh.potential])
    header = _header("ascii" if as_text else _BINARY, len(columns), len(mesh.faces), has_potential)
    if as_text:
        vertex = " ".join(["%.9g"] * columns.shape[1])
        return header + _lines(vertex, columns.astype(np.float32)) + _lines("3 %d %d %d", mesh.faces)
    faces = np.empty(len(mesh.faces), _FACE)
    faces["corners"], faces["indices"] = 3, mesh.faces
    return header + columns.astype("<f4").tobytes() + faces.tobytes()


def encode_coloured(mesh: Mesh, colours: np.ndarray, comment: str) -> bytes:
    """As text with a colour at each vertex, the one kind that both MeshLab and PyMOL show."""
    assert mesh.potential is not None
    properties = b"".join(b"property uchar %s\n" % name for name in (b"red", b"green", b"blue"))
    header = _header("ascii", len(mesh.vertices), len(mesh.faces), True)
    columns = np.column_stack([mesh.vertices, mesh.potential, colours])
    body = _lines("%.3f %.3f %.3f %.3f %d %d %d", columns) + _lines("3 %d %d %d", mesh.faces)
    header = header.replace(b"element vertex", f"comment {comment}\nelement vertex".encode())
    return header.replace(b"element face", properties + b"element face") + body


def has_quality(content: bytes) -> bool:
    header = content[: max(content.find(b"end_header", 0, 10_000), 0)]
    return re.search(rb"element vertex(?:(?!element).)*? quality\s", header, re.DOTALL) is not None


def declared_counts(content: bytes) -> dict[str, int]:
    header = content[: max(content.find(b"end_header", 0, 10_000), 0)].decode("latin-1")
    return {name: int(count) for name, count in re.findall(r"element\s+(\w+)\s+(\d+)", header)}


def decode(content: bytes) -> Mesh | None:
    """None for any layout but the plain binary one. Raises ValueError, with the cause, if it is damaged."""
    start = content.find(b"end_header\n", 0, 10_000) + len(b"end_header\n")
    header, has_potential = re.sub(rb"comment.*\n", b"", content[:start]), has_quality(content)
    counts = [int(count) for count in re.findall(rb"element \w+ (\d+)", header)]
    kind, number = ("double", np.dtype("<f8")) if b"double" in header else ("float", np.dtype("<f4"))
    if len(counts) != 2 or header != _header(_BINARY, counts[0], counts[1], has_potential, kind):
        return None
    width = 3 + has_potential
    faces_start = start + number.itemsize * width * counts[0]
    if len(content) < faces_start + _FACE.itemsize * counts[1]:
        raise ValueError("the file is cut short")
    columns = np.frombuffer(content, number, width * counts[0], start).reshape(-1, width)
    faces = np.frombuffer(content, _FACE, counts[1], faces_start)
    if np.any(faces["corners"] != 3):
        return None
    indices = faces["indices"].copy()
    if indices.size and not 0 <= indices.min() <= indices.max() < counts[0]:
        raise ValueError("a face names a vertex that does not exist")
    return Mesh(
        columns[:, :3].astype(np.float32),
        indices,
        columns[:, 3].astype(np.float32) if has_potential else None,
    )


def _header(encoding: str, vertices: int, faces: int, has_potential: bool, kind: str = "float") -> bytes:
    lines = [
        "ply",
        f"format {encoding} 1.0",
        f"element vertex {vertices}",
        *(f"property {kind} {name}" for name in ("x", "y", "z", "quality")[: 3 + has_potential]),
        f"element face {faces}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    return "\n".join(lines).encode()


def _lines(template: str, rows: np.ndarray) -> bytes:
    return (f"{template}\n" * len(rows) % tuple(rows.ravel().tolist())).encode()
