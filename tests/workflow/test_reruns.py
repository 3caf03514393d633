import os
import shutil

import pytest
from running import LABELS, project, steps, surfdom
from structures import atom_lines, text_of

from surfdom.api import load_dataset
from surfdom.electrostatics.apbs import APBS
from surfdom.methods.registry import METHODS
from surfdom.system.install import BUNDLE

pytestmark = pytest.mark.slow
FINGERS = [("1zaa", "B", "one"), ("1sp1", "L", "other")]
ASSEMBLY = {"Assembling results/datasets", "Scoring"}


def ranking(method, track="shape"):
    return {f"Describing results/datasets for {method} ({track})", f"Ranking with {method} ({track})"}


def each(*stages):
    return {f"{stage} {entry} {chain}" for stage in stages for entry, chain, _ in FINGERS}


def test_a_change_of_settings_reruns_what_it_touches_and_no_more(tmp_path):
    def build(*options, env=None, **settings):
        project(tmp_path, FINGERS, tracks=["shape", "electro"], methods=["3dzd"], **settings)
        return steps(surfdom("build", "scores", *options, cwd=tmp_path, env=env))

    later = each("Protonating", "Computing the surface of", "Computing the potential of")
    rankings = ranking("3dzd") | ranking("3dzd", "electro")
    assert build() > later | each("Cleaning")
    assert build(time_limit_s=999, protonation={"ph": 7.20}) == set()
    charges = load_dataset(tmp_path).collection["net_charge"]

    potentials = each("Computing the potential of") | ranking("3dzd", "electro") | ASSEMBLY
    assert build(electrostatics={"ionic_strength": 0.15}) == potentials

    shutil.rmtree(tmp_path / ".snakemake")
    assert build("--rerun-triggers", "mtime", protonation={"ph": 2}) == later | rankings | ASSEMBLY
    assert load_dataset(tmp_path).manifest["settings"]["protonation"]["ph"] == 2
    assert all(load_dataset(tmp_path).collection["net_charge"] > charges)
    assert build() == rankings | ASSEMBLY

    (newer := tmp_path / "apbs").write_text(
        f'#!/bin/sh\n[ "$1" = --version ] && echo APBS 99.1 || exec "{APBS.require()}" "$@"\n'
    )
    newer.chmod(0o755)
    assert build(env={"SURFDOM_APBS": str(newer)}) == potentials
    assert load_dataset(tmp_path).manifest["tools"]["apbs"] == "99.1"


def test_a_change_of_code_or_files_reruns_what_it_touches_and_no_more(tmp_path):
    code, folder = tmp_path / "code", project(tmp_path / "project", FINGERS)
    for name in ("src", "workflow", "profiles", "envs"):
        shutil.copytree(BUNDLE / name, code / name)
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(BUNDLE / name, code)

    def build(target="scores"):
        return steps(surfdom("build", target, cwd=folder, env={"PYTHONPATH": str(code / "src")}))

    def edit(module):
        with (code / "src/surfdom" / module).open("a") as source:
            source.write("# edited\n")

    build()
    edit("methods/volume.py")
    assert build("results/matrices/shape/volume.tsv") == ranking("volume")
    assert build() == {"Scoring"}
    edit("surface/voxels.py")
    assert build() == each("Computing the surface of") | ranking("volume") | ASSEMBLY

    (folder / "my structures/1sp1.pdb.gz").write_text(text_of(atom_lines("1sp1")[30:]))
    os.utime(folder / "my structures/1sp1.pdb.gz", (0, 0))
    assert {step for step in build() if step.startswith("Cleaning")} == {"Cleaning 1sp1 L"}
    load_dataset(folder).mesh_paths("queries")[0].unlink()
    assert build() == {"Assembling results/datasets"}

    project(folder, FINGERS, seed=1)
    done = steps(surfdom("build", "scores", "--forcerun", "clean_structure", cwd=folder))
    assert done > each("Cleaning") | ASSEMBLY


def test_the_share_of_exclusions_trains_nothing(tmp_path, require):
    require(METHODS["3dzd-net"].is_installed, "PyTorch")
    training = [("1ard", "D", "one"), ("1znf", "E", "one"), ("1adz", "A", "two"), ("1ext", "A", "two")]
    settings = {"methods": ["3dzd-net"], "method_options": {"3dzd-net": {"epochs": 1}}}
    project(tmp_path, [*LABELS[:2], *training], training={"families": ["one", "two"]}, **settings)
    assert "Training 3dzd-net (shape)" in steps(surfdom("build", "scores", cwd=tmp_path))
    done = steps(surfdom("build", "scores", "--config", "structures={max_excluded_share: 0.2}", cwd=tmp_path))
    assert done == {"Assembling results/training", *ASSEMBLY}
