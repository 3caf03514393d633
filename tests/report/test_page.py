import numpy as np
from browser import CHROMIUM, opened
from labelled import make_dataset
from running import surfdom

from surfdom.formats.tables import read_tsv

NAMES = ["<script>alert(1)</script>", "=1+1", "a b/c", "_$\\frac$"]


def test_scoring_a_matrix_with_awkward_names(tmp_path, require):
    dataset = make_dataset(tmp_path / "set", NAMES, NAMES * 2, {"{{7*7}}": NAMES[:2]}, with_meshes=True)
    np.savetxt(tmp_path / "m.txt", np.tile(np.eye(4), 2))
    options = (
        "score",
        tmp_path / "m.txt",
        "--dataset",
        dataset.folder,
        "--out",
        tmp_path / "out",
        "--name",
        NAMES[0],
    )
    assert "--similarity" in surfdom(*options, "--no-report").stderr
    assert "warning" not in surfdom(*options, "--similarity").stderr
    assert read_tsv(tmp_path / "out/summary.tsv", ["map"]).loc[0, ["method", "map"]].tolist() == [NAMES[0], 1]
    assert read_tsv(tmp_path / "out/per_class.tsv")["class"][:4].tolist() == NAMES
    assert not any("\t=" in table.read_text() for table in (tmp_path / "out").glob("*.tsv"))
    assert not any("<script" in figure.read_text() for figure in (tmp_path / "out/figures").glob("*.svg"))

    require(CHROMIUM, "Chromium")
    with opened(tmp_path / "out/report.html") as page:
        assert all(name in page.inner_text("main") for name in [*NAMES, "{{7*7}}"])
        assert NAMES[0] in page.inner_text("#query")
