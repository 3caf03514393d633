import os

import numpy as np
import pandas as pd
import pytest
from shapes import lumpy, random_motion, scaled

from surfdom.datatypes.mesh import Mesh
from surfdom.errors import InputError
from surfdom.methods.base import Examples
from surfdom.methods.registry import create_method

if not os.environ.get("CI"):
    pytest.importorskip("torch")
import torch

from surfdom.methods.models import MODEL_FILE, save_arrays
from surfdom.methods.networks import dgcnn, proteinnet, training, zernike_net


def widths(module):
    return [layer.out_features for layer in module.modules() if isinstance(layer, torch.nn.Linear)]


def test_layer_sizes():
    extractor, end_to_end = zernike_net.PairModels(np.zeros(363), np.ones(363)).models
    assert widths(extractor) == widths(end_to_end) == [250, 200, 150, 100, 50, 1]
    assert (extractor.head[0].in_features, end_to_end.head[0].in_features) == (2 + 150 + 150, 300)
    assert [model.has_comparator for model in zernike_net.PairModels(np.zeros(121), np.ones(121)).models] == [
        True
    ]
    assert widths(proteinnet.PtNet()) == [32, 64, 512, 256, 128, 9]
    graph = dgcnn.GraphNet(7)
    assert [layer.own.out_features for layer in (*graph.layers, graph.joining)] == [64, 64, 128, 256, 512]
    assert widths(graph)[-3:] == [512, 256, 7]


def test_the_alignment_loss_by_hand():
    cloud = torch.tensor([[[1.0, 0, 0], [0, 0, 1]]])
    quarter_turn = torch.tensor([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])
    losses = [
        proteinnet.alignment_loss(cloud, m[None]).item()
        for m in (torch.eye(3), quarter_turn, 2 * torch.eye(3))
    ]
    assert losses == pytest.approx([0, 0.5, 27])


def test_edge_convolution_against_its_definition():
    torch.manual_seed(0)
    layer, clouds = dgcnn.DynamicEdgeConv(5, 8).eval(), torch.randn(2, 40, 5)
    matrix = torch.cat([layer.own.weight, layer.neighbour.weight], 1)
    for cloud, result in zip(clouds, layer(clouds), strict=True):
        for point, found in zip(cloud, result, strict=True):
            nearest = cloud[(cloud - point).norm(dim=1).argsort()[:16]]
            edges = layer.norm(torch.cat([point.expand(16, 5), nearest], 1) @ matrix.T + layer.own.bias)
            assert torch.allclose(found, torch.nn.functional.leaky_relu(edges, 0.2).amax(0), atol=1e-5)


def test_the_order_of_points_does_not_matter():
    torch.manual_seed(0)
    cloud = torch.randn(1, 200, 3)
    for describe, size in ((proteinnet.PtNet().eval().descriptor, 512), (dgcnn.GraphNet().eval(), 256)):
        assert describe(cloud).shape == (1, size)
        assert torch.allclose(describe(cloud), describe(cloud.flip(1)), atol=1e-4)


def test_validation_holds_out_whole_proteins_of_each_class():
    proteins = np.repeat(np.arange(10), 2)
    kept, held_out = training.split(Examples([{}] * 20, (proteins // 5).tolist(), proteins.tolist()), 0)
    assert set(proteins[kept]).isdisjoint(proteins[held_out])
    assert sorted(proteins[held_out] // 5) == [0, 0, 1, 1]


def trained(name, folder, track="shape", epochs=8):
    """On round and on long blobs."""
    method = create_method(name, track, options={"epochs": epochs})
    blobs = [scaled(lumpy(seed, points=500), [1, 1, 1 + 2 * (seed % 2)]) for seed in range(8)]
    blobs = [Mesh(b.vertices, b.faces, b.vertices[:, 0] if track == "electro" else None) for b in blobs]
    descriptions = list(map(method.describe, blobs))
    method.learn(Examples(descriptions, [0, 1] * 4, range(8)), folder, folder)
    method.load(folder)
    return method, method.compare(list(map(method.as_query, descriptions)), descriptions)


@pytest.mark.parametrize(
    ("name", "track"),
    [("3dzd-net", "shape"), ("3dzd-net", "electro"), ("proteinnet", "shape"), ("dgcnn", "shape")],
)
@pytest.mark.slow
def test_the_loss_falls(tmp_path, name, track):
    _, matrix = trained(name, tmp_path, track, 30 if name == "3dzd-net" else 12)
    losses = pd.read_csv(tmp_path / "loss.tsv", sep="\t")["training"]
    assert losses.tail(3).mean() < 0.8 * losses[0]
    assert matrix == pytest.approx(matrix.T, abs=1e-6)
    assert matrix[::2, ::2].mean() < matrix[::2, 1::2].mean()


def test_a_resumed_training_ends_as_an_unbroken_one(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(training, "CHECKPOINT_INTERVAL_S", 0)
    trained("3dzd-net", tmp_path / "unbroken", epochs=6)
    trained("3dzd-net", tmp_path / "resumed", epochs=3)
    capsys.readouterr()
    trained("3dzd-net", tmp_path / "resumed", epochs=6)
    assert capsys.readouterr().out.startswith("epoch 4 of 6")
    for name in ("model.safetensors", "loss.tsv"):
        assert (tmp_path / "resumed" / name).read_bytes() == (tmp_path / "unbroken" / name).read_bytes()


def test_only_a_fitting_model_is_loaded_and_never_a_pickle(tmp_path):
    method, _ = trained("3dzd-net", tmp_path, epochs=1)
    with pytest.raises(InputError, match="one of dgcnn"):
        create_method("dgcnn").load(tmp_path)
    torch.save(method.network.state_dict(), tmp_path / "model.safetensors")
    with pytest.raises(InputError, match="not a safetensors file"):
        method.load(tmp_path)


def test_dgcnn_does_not_depend_on_the_pose():
    method = dgcnn.Dgcnn("shape", 0, {})
    method.network = dgcnn.GraphNet().eval().requires_grad_(False)
    points = (np.random.default_rng(0).normal(size=(600, 3)) * [1, 0.7, 0.4]).astype(np.float32)
    turned = (points @ random_motion(1)[0]).astype(np.float32)
    assert method.vector({"points": turned}) == pytest.approx(method.vector({"points": points}), abs=2e-3)


def test_networks_as_the_first_release_stored_them_are_applied_as_they_were(tmp_path):
    invariants, cloud = np.random.default_rng(0).random((2, 121)), torch.randn(1, 600, 3)
    pairs = zernike_net.PairModels(np.zeros(121), np.ones(121)).eval()
    graph = dgcnn.GraphNet(is_aligned=False).eval()
    assert not [
        name for name in (*pairs.state_dict(), *graph.state_dict()) if "distance" in name or "align" in name
    ]
    methods = [create_method("3dzd-net"), create_method("dgcnn")]
    for method, network, kind in zip(methods, (pairs, graph), ("3dzd-net (shape)", "dgcnn"), strict=True):
        arrays = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
        save_arrays(tmp_path / kind / MODEL_FILE, arrays, kind)
        method.load(tmp_path / kind)
    query, target = ({"invariants": row, "sizes": np.ones(5)} for row in invariants)
    both = torch.tensor(invariants, dtype=torch.float32)
    expected = torch.sigmoid(-pairs.models[0](both, both.flip(0))).mean().item()
    assert methods[0].compare([methods[0].as_query(query)], [target]).item() == pytest.approx(
        expected, abs=1e-5
    )
    vector = methods[1].vector({"points": cloud[0].numpy()})
    assert vector == pytest.approx(graph(cloud[:, :512])[0].detach().numpy(), abs=1e-5)
