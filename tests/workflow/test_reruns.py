import shutil

from running import LABELS, project, steps, surfdom
from structures import atom_lines, text_of

from surfdom.system.install import BUNDLE

SCORING = {"Ranking with volume (shape)", "Scoring"}


def prepared(done):
    return {step.removeprefix("Preparing ") for step in done if step.startswith("Preparing ")}


def test_a_change_reruns_what_it_touches_and_no_more(tmp_path):
    code, folder = tmp_path / "code", project(tmp_path / "project", LABELS[:3])
    for name in ("src", "workflow", "profiles", "envs"):
        shutil.copytree(BUNDLE / name, code / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(BUNDLE / name, code)

    def build():
        return steps(surfdom("build", "scores", cwd=folder, env={"PYTHONPATH": str(code / "src")}))

    def edit(module):
        with (code / "src/surfdom" / module).open("a") as source:
            source.write("# edited\n")

    assert prepared(build()) == {"1zaa.B", "1sp1.L", "1ext.A"}
    assert build() == set()

    project(folder, LABELS[:3], protonation={"ph": 4})
    assert build() == {
        "Preparing 1zaa.B",
        "Preparing 1sp1.L",
        "Preparing 1ext.A",
        "Assembling results/datasets",
        *SCORING,
    }

    settings = {"protonation": {"ph": 4}, "methods": ["volume", "3dzd"]}
    project(folder, LABELS[:3], **settings)
    assert build() == {"Ranking with 3dzd (shape)", "Scoring"}

    project(folder, [*LABELS[:3], ("1adz", "A", "a new family")], **settings)
    assert prepared(build()) == {"1adz.A"}

    (folder / "my structures/1sp1.pdb.gz").write_text(text_of(atom_lines("1sp1")[30:]))
    assert prepared(build()) == {"1sp1.L"}

    edit("methods/volume.py")
    assert build() == SCORING
    edit("surface/edt.py")
    (folder / "my structures/1sp1.pdb.gz").write_text(text_of(atom_lines("1sp1")))
    assert len(prepared(build())) == 4
    assert build() == set()
