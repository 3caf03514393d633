"""Whatever came before, a build ends with the bytes of a clean one."""

import random
import shutil

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from running import checksums, project, surfdom
from structures import atom_lines, number, text_of

pytestmark = pytest.mark.slow
FINGERS = [("1zaa", "B", "one"), ("1sp1", "L", "other"), ("1ard", "D", "one")]
SETTINGS = {
    "ph": {"protonation": {"ph": 2}},
    "salt": {"electrostatics": {"ionic_strength": 0.1, "grid_spacing": 2}},
    "probe": {"surface": {"scale": 2, "probe_radius": 1.8}},
    "seed": {"seed": 1},
    "ascii": {"ply_format": "ascii"},
}
EVENTS = ["edit", "swap", "forget", "copy", "damage", "destroy"]


class History:
    def __init__(self, folder):
        self.folder, self.toggled = folder, set()
        self.configure(folder)
        for entry, _, _ in FINGERS:
            lines = atom_lines(entry)
            first = number(lines[0])
            self.file(entry).write_text(text_of([line for line in lines if number(line) < first + 8]))

    def file(self, entry):
        return self.folder / f"my structures/{entry}.pdb.gz"

    def configure(self, folder):
        chosen = {"tracks": ["shape", "electro"], "methods": ["3dzd"], "electrostatics": {"grid_spacing": 2}}
        for name in self.toggled:
            chosen |= SETTINGS[name]
        return project(folder, [(entry, "", label) for entry, _, label in FINGERS], **chosen)

    def apply(self, change, rng):
        if change in SETTINGS:
            self.toggled ^= {change}
            self.configure(self.folder)
        else:
            getattr(self, change)(rng)

    def edit(self, rng):
        file = self.file(rng.choice(FINGERS)[0])
        lines = file.read_text().splitlines()[:-1]
        file.write_text(text_of([line for line in lines if number(line) != number(lines[0])]))

    def swap(self, rng):
        one, other = (self.file(entry) for entry, _, _ in rng.sample(FINGERS, 2))
        aside = one.rename(self.folder / "aside")
        other.rename(one)
        aside.rename(other)

    def forget(self, rng):
        shutil.rmtree(self.folder / ".snakemake", ignore_errors=True)

    def copy(self, rng):
        ignored = shutil.ignore_patterns("results", "logs", ".snakemake")
        elsewhere = self.folder.with_name(f"{self.folder.name}+")
        self.folder = shutil.copytree(self.folder, elsewhere, ignore=ignored, copy_function=shutil.copy)

    def damage(self, rng, share=0.4):
        for file in sorted(path for path in (self.folder / "cache").rglob("*") if path.is_file()):
            if rng.random() < share and (content := bytearray(file.read_bytes())):
                content[rng.randrange(len(content))] ^= 1
                file.write_bytes(content[: rng.choice([0, len(content) // 2, len(content)])])

    def destroy(self, rng):
        self.damage(rng, 1)


@settings(max_examples=2, phases=[Phase.explicit, Phase.generate])
@example([["destroy", "salt"], ["swap", "copy", "ph", "damage"]], 0)
@given(
    st.lists(
        st.sets(st.sampled_from([*SETTINGS, *EVENTS]), min_size=3, max_size=4).map(sorted),
        min_size=2,
        max_size=2,
    ),
    st.integers(0, 1000),
)
def test_any_history_ends_as_a_clean_build(tmp_path_factory, rounds, seed):
    root, rng = tmp_path_factory.mktemp("history"), random.Random(seed)
    history = History(root / "worked")
    for changes in [[], *rounds]:
        for change in changes:
            history.apply(change, rng)
        surfdom("build", "scores", cwd=history.folder)
    shutil.copytree(history.folder / "my structures", root / "clean/my structures")
    surfdom("build", "scores", cwd=history.configure(root / "clean"))
    assert checksums(history.folder / "results") == checksums(root / "clean/results")
