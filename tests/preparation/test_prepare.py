import json
import socket
from functools import cache

import numpy as np
import pandas as pd
import pytest
from running import checksums, failure, surfdom
from structures import atom_lines, name, number, put, shifted, text_of

from surfdom.api import prepare
from surfdom.errors import StructureError
from surfdom.methods.zernike import descriptor
from surfdom.surface.edtsurf import EDTSURF

LINES = atom_lines()


@pytest.fixture(params=["edt", "edtsurf"])
def engine(request, require):
    require(request.param == "edt" or EDTSURF.find(), "EDTSurf")
    return {"surface": {"engine": request.param}}


def prepared(folder, lines, settings=None, shape_only=True):
    (folder / "edited.pdb").write_text(text_of(lines))
    return prepare(folder / "edited.pdb", shape_only=shape_only, settings=settings)


def test_every_piece_is_kept(tmp_path, engine):
    piece = [put(shifted(line, 25), 22, f"{number(line) + 100:4}") for line in LINES if number(line) < 38]
    record = prepared(tmp_path, LINES + piece, engine).record
    assert (record["pieces"], record["residues"], record["gaps"]) == (2, 32, ["61..134"])


def test_far_coordinates_give_the_same_surface_in_their_own_frame(tmp_path, engine):
    near, far = (
        prepared(tmp_path, [shifted(line, by) for line in LINES], engine, False) for by in (-150, 1100)
    )
    assert far.mesh.volume == pytest.approx(near.mesh.volume, rel=0.01)
    assert far.mesh.vertices.mean(0, float) - near.mesh.vertices.mean(0, float) == pytest.approx(
        1250, abs=0.1
    )
    assert far.mesh.potential.mean() == pytest.approx(near.mesh.potential.mean(), abs=0.2)


def test_no_network_is_used(tmp_path, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: attempts.append(arguments) or [])
    odd = [put(put(line, 0, "HETATM"), 17, "XYZ") if number(line) == 44 else line for line in LINES]
    record = prepared(tmp_path, [line for line in odd if name(line) != "CZ"]).record
    assert record["rebuilt_atoms"] > 0
    assert (record["converted_residues"], attempts) == (["XYZ44>ALA"], [])


def test_settings_have_their_effect(tmp_path):
    plain = prepared(tmp_path, LINES, shape_only=False)
    assert (
        prepared(tmp_path, LINES, {"protonation": {"ph": 2}}).record["net_charge"]
        > plain.record["net_charge"]
    )
    assert prepared(tmp_path, LINES, {"surface": {"probe_radius": 2}}).mesh.volume > plain.mesh.volume
    outside = prepared(tmp_path, LINES, {"electrostatics": {"sampling_offset": 1.4}}, False)
    assert outside.mesh.potential.std() < plain.mesh.potential.std() / 2


def test_the_command_gives_the_same_bytes_twice_and_leaves_nothing_else(tmp_path):
    (tmp_path / "my model.ENT").write_text(text_of([line for line in LINES if name(line) != "CZ"]))
    for out in ("first try", "second"):
        assert "rebuilt atoms" in surfdom("prepare", "my model.ENT", "--out", out, cwd=tmp_path).stdout
    assert checksums(tmp_path / "first try") == checksums(tmp_path / "second")
    assert set(checksums(tmp_path / "second")) == {
        "shape.ply",
        "electro.ply",
        "protonated.pqr",
        "status.json",
    }
    assert len(list(tmp_path.iterdir())) == 3
    for out in ("second", "third"):
        message = failure("prepare", "my model.ENT", "--chain", "Z", "--out", out, cwd=tmp_path)
        assert message == "my model.ENT: no chain Z; the protein chains are B"
    assert checksums(tmp_path / "first try") == checksums(tmp_path / "second")
    assert json.loads((tmp_path / "third/status.json").read_text())["status"] == "failed"


def test_a_shape_alone_needs_no_apbs(tmp_path, monkeypatch):
    monkeypatch.setenv("SURFDOM_APBS", "absent")
    assert prepared(tmp_path, LINES).mesh.potential is None


def test_the_papers_pdz_query(shared):
    mesh = prepare(shared / "corpus/structures/2he2.cif.gz", "B", "421-499", shape_only=True).mesh
    assert len(mesh.vertices) == pytest.approx(95_204, rel=0.001)
    table = pd.read_csv(shared / "reference/original_3dzd_shape.tsv.gz", sep="\t", index_col=["set", "id"])
    published = table.loc["query", 3].to_numpy()
    assert np.linalg.norm(descriptor(mesh) - published / np.linalg.norm(published)) < 0.02


CONTROL = {"residues": 57, "heavy_atoms": 472, "atoms": 955, "net_charge": 1}
SELENIUM = {"residues": 70, "heavy_atoms": 556, "net_charge": -1}
LIKE_CONTROL = [
    "control",
    "icode",
    "negative",
    "resnum1000",
    "coords_minus150",
    "coords_plus1100",
    "two_letter_chain",
]
TRAPS = {
    **{f"{trap}_1shg": CONTROL for trap in [*LIKE_CONTROL, "altloc_minor_first"]},
    "no_backbone_n_1shg": CONTROL | {"rebuilt_atoms": 1},
    "no_sidechains_1shg": "40% of the heavy atoms are missing",
    "ca_only_1shg": "CA trace",
    "truncated_1shg": r"truncated_1shg\.pdb\.gz: cut short",
    "unk_1shg": {"residues": 57, "converted_residues": 4},
    "gap_1shg": {"residues": 53, "net_charge": 0, "gaps": 1, "rebuilt_atoms": 0},
    "detached_piece_1shg": {"residues": 61, "pieces": 2},
    "mse_1a8o": SELENIUM,
    "mse_as_atom_1a8o": SELENIUM,
    "cso_5aul": {"residues": 109, "converted_residues": ["CSO656>CYS"]},
    "unk_6gme": {"converted_residues": 8, "gaps": 1},
    "microhet_3u7t": {"residues": 46, "net_charge": 0, "types": {"22": "SER", "25": "ILE"}},
    "microhet_3jqh": {"residues": 23, "types": {"1": "PRO", "15": "ARG"}},
    "nmr_dna_1lcd": {"residues": 51, "net_charge": 1},
    "gap_negative_2vif": {"residues": 131, "gaps": ["363..371"]},
    "last_residue_stub_1ayc": {"residues": 100, "heavy_atoms": 806},
    "zinc_1aay": {"residues": 85, "inferred_disulfides": 0, "metals_removed": ["ZN"] * 3},
    "zinc_phd_3shb": {"residues": 67, "inferred_disulfides": 0, "metals_removed": ["ZN"] * 4},
    "zinc_close_sg_1aay": {"inferred_disulfides": ["107..112"]},
}


@pytest.mark.slow
@pytest.mark.parametrize("trap", TRAPS)
def test_real_traps(shared, engine, trap):
    arguments = (
        next((shared / "traps").glob(f"{trap}.*")),
        "AA" if "two_letter" in trap else "A",
        None,
        True,
        engine,
    )
    if isinstance(TRAPS[trap], str):
        with pytest.raises(StructureError, match=TRAPS[trap]):
            prepare(*arguments)
        return
    result = prepare(*arguments)
    types = dict(zip(result.chain.residue_labels, result.chain.residue_names, strict=True))
    for key, expected in TRAPS[trap].items():
        found = {label: types[label] for label in expected} if key == "types" else result.record[key]
        assert (len(found) if isinstance(found, list) and isinstance(expected, int) else found) == expected, (
            key
        )
    if TRAPS[trap].items() >= CONTROL.items():
        control = control_of(shared, engine["surface"]["engine"])
        assert result.record["vertices"] == pytest.approx(control.record["vertices"], rel=0.005)
        if "altloc" in trap:
            assert result.record["atoms_sha256"] == control.record["atoms_sha256"]


@cache
def control_of(shared, engine):
    return prepare(
        shared / "traps/control_1shg.pdb.gz", shape_only=True, settings={"surface": {"engine": engine}}
    )


def test_edtsurf_gives_its_usual_mesh(shared, require):
    require(EDTSURF.find(), "EDTSurf")
    assert control_of(shared, "edtsurf").record["vertices"] == pytest.approx(70_044, rel=0.005)
