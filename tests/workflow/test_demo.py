"""The whole demo, run once, from the files of a wheel."""

import subprocess
import sys
import zipfile

import numpy as np
import pytest
from browser import CHROMIUM, opened
from running import checksums, documented, has_test_cluster, steps, surfdom

from surfdom.api import load_dataset, search
from surfdom.evaluation.matrices import read_matrix
from surfdom.formats.meshes import read_mesh
from surfdom.formats.tables import read_tsv
from surfdom.methods.registry import METHODS
from surfdom.system.install import BUNDLE

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("demo")]


@pytest.fixture(scope="module")
def run_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=BUNDLE, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")

    def run(*options):
        return surfdom("demo", *options, cwd=folder, env={"PYTHONPATH": str(folder / "site")})

    run.printed, run.results = run().stdout, folder / "demo/results"
    assert str(folder / "site/surfdom/bundle") in next(folder.glob("demo/logs/clean/*")).read_text()
    return run


def test_both_datasets(run_demo):
    dataset, training = load_dataset(run_demo.results), load_dataset(run_demo.results / "training")
    assert (len(dataset.queries), len(dataset.collection), len(training.collection)) == (6, 16, 6)
    assert dataset.excluded["pdb_id"].tolist() == ["1paa"]
    assert dataset.labels.count(("Ldh_1_N", "Ldh_1_C")) == 3
    assert set(dataset.collection["uniprot"]).isdisjoint(training.collection["uniprot"])
    shape, electro = (read_mesh(dataset.mesh_paths("collection", track)[0]) for track in ("shape", "electro"))
    assert np.array_equal(shape.vertices, electro.vertices)
    assert (shape.potential, electro.potential.shape) == (None, (len(shape.vertices),))


def test_every_method_is_scored(run_demo):
    summary = read_tsv(run_demo.results / "scores/summary.tsv", ["first_tier"])
    expected = {(track, name) for name, info in METHODS.items() if info.is_installed for track in info.tracks}
    others = {("shape", "tmalign"), ("shape", "chance"), ("electro", "chance")}
    assert set(zip(summary["track"], summary["method"], strict=True)) == expected | others
    first_tier = summary.groupby("method")["first_tier"].first()
    assert first_tier["chance"] == pytest.approx((7 + 5 + 3 + 3) / 4 / 16)
    assert first_tier["fit"] > 0.97 > first_tier["volume"]
    assert f"Report: {run_demo.results / 'report.html'}" in run_demo.printed


def test_the_costs_are_true_for_short_jobs_too(run_demo):
    costs = read_tsv(run_demo.results.parent / "logs/costs.tsv", ["jobs", "cpu_s"]).set_index("stage")
    assert costs.loc[["clean", "protonate", "surface", "potential"], "jobs"].nunique() == 1
    assert (costs["cpu_s"] / costs["jobs"]).min() > 0.02
    assert {"fit (shape), describing", "fit (shape)", "report"} < set(costs.index)


def test_a_search_shares_the_builds_cache(run_demo):
    cache, dataset = run_demo.results.parent / "cache", load_dataset(run_demo.results)
    before = sorted(cache.rglob("*"))
    table = search(dataset.mesh_paths("queries")[0], [dataset.folder], cache=cache).table
    matrix = read_matrix(run_demo.results / "matrices/shape/fit.tsv", *dataset.ids)
    assert (table["dissimilarity"].tolist(), sorted(cache.rglob("*"))) == (sorted(matrix[0]), before)


def test_slurm_gives_what_a_local_run_does(run_demo, tmp_path, require):
    require(has_test_cluster(), "the test cluster of .ci/slurm")
    polling = ("--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", 1)
    options = ("--profile", "slurm", "--cores", 2, "--seconds-between-status-checks", 1, *polling)
    run_demo("scores", "--config", "methods=[fit]", "--directory", tmp_path, *options)
    remote, local = checksums(tmp_path / "results"), checksums(run_demo.results)
    assert {
        name
        for name in remote
        if name.endswith((".ply", ".pqr", "fit.tsv", "collection.tsv")) and remote[name] != local[name]
    } == set()
    assert "matrices/electro/fit.tsv" in remote


def test_a_second_run_does_no_work(run_demo):
    again = run_demo()
    assert (steps(again), again.stdout) == (set(), run_demo.printed)


def test_snakemakes_own_report(run_demo, tmp_path):
    run_demo("--report", tmp_path / "snakemake.html")
    assert "precision_recall_shape_paper" in (tmp_path / "snakemake.html").read_text()


def test_the_report_in_a_browser(run_demo, require):
    require(CHROMIUM, "Chromium")
    figures = {path.name for path in (run_demo.results / "figures").iterdir()}
    assert {"upset.svg", "upset.png", "query_tm_score.svg", "confusion_electro_paper.png"} <= figures
    with opened(run_demo.results / "report.html") as page:
        assert (
            "uses the collection" in page.locator("#scores tr:visible", has_text="fit-profile").inner_text()
        )
        assert len(page.evaluate("document.getElementById('view-both').toDataURL()")) > 50_000
        assert "of the query matched" in page.inner_text("#caption-both")
        assert "The training set, from its sources" in page.inner_text("#build")
        assert page.locator("#costs td:first-child").all_inner_texts()[-2:] == ["report", "Total"]


def test_the_tutorial(run_demo, require):
    require(METHODS["dgcnn"].is_installed, "PyTorch")
    assert "Export: " in run_demo("learning").stdout
    script, folder = documented("tutorial.md", "python\n# train.py"), run_demo.results.parent
    assert len(script.splitlines()) < 60
    (folder / "train.py").write_text(script)
    subprocess.run([sys.executable, "train.py"], cwd=folder, check=True, capture_output=True)
    surfdom(
        *documented("tutorial.md", "sh\npython train.py").splitlines()[1].split()[1:],
        "--no-report",
        cwd=folder,
    )
    assert {"mine", "fit", "tmalign"} < set(read_tsv(folder / "mine/summary.tsv")["method"])
    audit = read_tsv(run_demo.results / "learning/audit.tsv", ["identity", "tm_score"])
    assert "test" in set(audit["split"])
    assert 0 < audit["identity"].max() <= 0.3
