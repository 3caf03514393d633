import os
import subprocess
import sys

import pytest
from running import checksums, surfdom
from shapes import lumpy
from structures import demo_file

from surfdom.api import read_mesh
from surfdom.datatypes.mesh import Mesh
from surfdom.formats import meshlab


def test_quads_with_colours_normals_and_a_potential(tmp_path):
    names = [
        "float x",
        "float y",
        "float z",
        "float nx",
        "float ny",
        "float nz",
        "uchar red",
        "uchar green",
        "uchar blue",
    ]
    header = [
        "ply",
        "format ascii 1.0",
        "element vertex 8",
        *(f"property {name}" for name in [*names, "float quality"]),
    ]
    corners = [f"{x} {y} {z} 0 0 1 9 9 9 {x + 0.5}" for x in (0, 10) for y in (0, 10) for z in (0, 10)]
    quads = ["4 0 1 3 2", "4 4 6 7 5", "4 0 4 5 1", "4 2 3 7 6", "4 0 2 6 4", "4 1 5 7 3"]
    lines = [
        *header,
        "element face 6",
        "property list uchar int vertex_index",
        "end_header",
        *corners,
        *quads,
        "",
    ]
    (tmp_path / "cube.ply").write_bytes("\r\n".join(lines).encode())
    cube = read_mesh(tmp_path / "cube.ply")
    assert (cube.volume, cube.potential.tolist()) == (pytest.approx(1000), [0.5] * 4 + [10.5] * 4)


def test_decimation_keeps_the_form_and_the_potential():
    blob = lumpy()
    light = meshlab.decimate(Mesh(blob.vertices, blob.faces, blob.vertices[:, 0]), 2000)
    assert (len(light.faces), light.volume) == (2000, pytest.approx(blob.volume, rel=0.01))
    assert light.potential == pytest.approx(light.vertices[:, 0], abs=3)
    assert meshlab.cluster(blob, 2.0).volume == pytest.approx(blob.volume, rel=0.05)


def test_the_release_for_an_older_glibc(tmp_path, require, request):
    require(
        os.environ.get("SURFDOM_OLD_PYMESHLAB"), "SURFDOM_OLD_PYMESHLAB, a folder with PyMeshLab 2022.2.post3"
    )
    old = {"PYTHONPATH": os.environ["SURFDOM_OLD_PYMESHLAB"]}
    assert "2022.2.post3" in surfdom("doctor", env=old).stdout
    for name, environment in (("old", old), ("new", {})):
        surfdom("prepare", demo_file("1zaa"), "--shape-only", "--out", tmp_path / name, env=environment)
    assert checksums(tmp_path / "old") == checksums(tmp_path / "new")
    files = [__file__, request.config.rootpath / "tests/surface"]
    again = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        "-k",
        "quads or decimation or users",
        *files,
    ]
    result = subprocess.run(again, env=os.environ | old, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
