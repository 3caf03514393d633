"""A mesh as other programs write it, by file name."""

import gzip

import numpy as np

from surfdom.formats import ply


def rows(values, start="", end=""):
    return "".join(f"{start}{' '.join(map(str, row))}{end}\n" for row in values.tolist())


def off(keyword, extra=""):
    def write(path, mesh):
        counts = f"{len(mesh.vertices)} {len(mesh.faces)} 0\n"
        path.write_text(keyword + counts + rows(mesh.vertices, end=extra) + rows(mesh.faces, "3 "))

    return write


def obj(path, mesh):
    faces = "".join("f " + " ".join(f"{at + 1}//1" for at in face) + "\n" for face in mesh.faces.tolist())
    path.write_text(
        "mtllib absent.mtl\ng one\nusemtl red\n" + rows(mesh.vertices, "v ") + "vn 0 0 1\n" + faces
    )


def binary_stl(path, mesh):
    records = np.zeros(len(mesh.faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["corners"] = mesh.vertices[mesh.faces]
    path.write_bytes(b"solid".ljust(80) + np.uint32(len(records)).tobytes() + records.tobytes())


def text_stl(path, mesh):
    loops = (rows(corners, "vertex ") for corners in mesh.vertices[mesh.faces])
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    path.write_text(f"solid a\n{facets}endsolid a\n")


def msms(path, mesh):
    for suffix, values, end in ((".vert", mesh.vertices, " 0 0 1 0 1 2"), (".face", mesh.faces + 1, " 1 1")):
        header = f"# MSMS\n#count #sphere density probe_r\n{len(values)} 9 1.00 1.50\n"
        path.with_suffix(suffix).write_text(header + rows(values, end=end))


WRITERS = {
    "binary.ply": lambda path, mesh: path.write_bytes(ply.encode(mesh)),
    "text.ply": lambda path, mesh: path.write_bytes(ply.encode(mesh, as_text=True)),
    "zipped.PLY.gz": lambda path, mesh: path.write_bytes(gzip.compress(ply.encode(mesh))),
    "joined.off": off("OFF"),
    "nanoshaper.off": off("OFF+N\n# a comment\n\n", " 0 0 1"),
    "jmol.obj": obj,
    "binary.stl": binary_stl,
    "text.stl": text_stl,
    "msms.vert": msms,
    "msms.face": msms,
}
