import subprocess
import sys
import tarfile

import numpy as np
import pytest
from running import checksums, failure, surfdom

from surfdom.api import SurfaceDataset, SurfdomError, load_dataset
from surfdom.formats.tables import read_tsv
from surfdom.methods.registry import METHODS
from surfdom.system.install import BUNDLE

pytestmark = pytest.mark.xdist_group("export")
EXPORT = ("export", "learning", "results", "--vertices", 300, "--max-identity", 90, "--threads", 1)


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """One that the first release wrote."""
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(BUNDLE / "tests/released/format-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    surfdom(*EXPORT, "--out", "results/learning", cwd=folder)
    return folder


def test_reading_needs_numpy_alone(build):
    code = (
        "import sys; from surfdom.api import SurfaceDataset;"
        "item = SurfaceDataset('results', 'collection')[2];"
        "print(item['id'], item['labels'].tolist(), item['features'].shape, *sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=build, text=True)
    assert printed.startswith("2 [0.0, 1.0] (300, 7)")
    assert {"torch", "pymeshlab", "pandas", "surfdom.electrostatics"}.isdisjoint(printed.split())


def test_batches_and_graphs(build, require):
    require(METHODS["dgcnn"].is_installed, "PyTorch")
    from torch.utils.data import DataLoader
    from torch_geometric.data import Batch

    dataset = SurfaceDataset(build, "collection")
    smaller = {**dataset[0], "faces": np.array([[0, 1, 2]])}
    smaller |= {name: smaller[name][:3] for name in ("vertices", "normals", "features", "residues")}
    joined = dataset.collate([smaller, dataset[1]])
    assert np.array_equal(
        joined["vertices"][joined["faces"][1:]], dataset[1]["vertices"][dataset[1]["faces"]]
    )
    assert joined["batch"].bincount().tolist() == [3, 300]
    loader = DataLoader(dataset, 2, num_workers=1, collate_fn=dataset.collate)
    assert [batch["id"].tolist() for batch in loader] == [[0, 1], [2]]
    graphs = Batch.from_data_list([dataset.to_pyg(item) for item in dataset])
    assert (graphs.validate(), graphs.is_undirected(), graphs.y.shape) == (True, True, (3, 2))


def test_an_export_repeats_and_replaces_only_its_own(build):
    (build / "mine").mkdir()
    (build / "mine/README.md").write_text("mine")
    assert "README.md is in the way" in failure(*EXPORT, "--out", "mine", cwd=build)
    (build / "mine/README.md").unlink()
    surfdom(*EXPORT, "--out", "mine", "--seed", 1, cwd=build)
    surfdom(*EXPORT, "--out", "mine", cwd=build)
    assert checksums(build / "mine") == checksums(build / "results/learning")
    (build / "mine/export.json").write_text('{"format_version": 1, "is_whole": false, "files": []}')
    with pytest.raises(SurfdomError, match="interrupted"):
        SurfaceDataset(build / "mine")


def test_embeddings_beside_the_baselines(build):
    # Query 1 is of the class of items 0 and 1, and query 2 of item 2's.
    np.savez(build / "e.npz", queries=[[1, 0], [0, 1]], collection=[[9, 0], [0.1, 1], [0, 7]])
    score = ("score", "e.npz", "--dataset", "results", "--baselines", "results", "--no-report", "--out", "s")
    assert "add --embeddings" in failure(*score, cwd=build)
    for metric, expected in (("cosine", 1), ("euclidean", (5 / 6 + 1 / 2) / 2)):
        surfdom(*score, "--embeddings", metric, cwd=build)
        summary = (
            read_tsv(build / "s/summary.tsv", ["map"]).query("protocol == 'paper'").set_index("method")["map"]
        )
        assert summary["e"] == pytest.approx(expected)
    assert summary["appfd"] == read_tsv(build / "results/scores/summary.tsv", ["map"])["map"][0]

    surfdom(*score, "--embeddings", "cosine", "--split", "train", cwd=build)
    kept = load_dataset(build).collection["classes"][SurfaceDataset(build, "train").ids].tolist()
    relevant = read_tsv(build / "s/per_query.tsv", ["relevant"])["relevant"][:2].tolist()
    assert relevant == [kept.count("one"), kept.count("other")]
    assert len(kept) < 3
