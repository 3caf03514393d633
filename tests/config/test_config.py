import re

import pytest

from surfdom.config.custom import custom_digest
from surfdom.config.layers import read_config
from surfdom.config.load import load_config
from surfdom.config.schema import schema
from surfdom.errors import InputError
from surfdom.methods.registry import METHODS, MethodInfo
from surfdom.system.install import BUNDLE


def test_the_defaults_are_the_papers_build():
    config = load_config({})
    assert (len(config["families"]), len(config["composites"])) == (10, 2)
    assert {*config["methods"], *config["skipped_methods"]} == {*METHODS, "tmalign"}
    assert "PF00096\t4is1\tD\t472\t493" in (BUNDLE / config["queries"]["table"]).read_text()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"protonaton": {}}, "unknown key 'protonaton'; did you mean 'protonation'"),
        ({"surface": {"Engine": "edt"}}, "unknown key 'surface.Engine'; did you mean 'engine'"),
        ({"protonation": {"ph": "7,2"}}, "protonation.ph should be a number"),
        ({"families": [{"name": "a", "pfams": []}]}, "families.1.pfams"),
        ({"families": [{"name": "a;b", "pfam": ["PF1"]}]}, "without ';'"),
        ({"methods": ["3dz"]}, "did you mean '3dzd'"),
        ({"method_options": {"dgcnn": {"epochs": 0}}}, "whole number from 1"),
        ({"catalog": {"source": "table", "table": "absent.tsv"}}, "absent.tsv does not exist"),
        ({"structures": {"sources": ["http://127.0.0.1/1abc.cif"]}}, "has no {id}"),
        ({"custom_methods": [{"name": "fit", "command": "x"}]}, "is taken"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_config(settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nseed: 2", "line 2: 'seed' is given twice"),
        ("a:\n\tb: 1", "line 2"),
        ("a: &a {b: *a}", "stands for a value that holds it"),
        ("a: " + "[" * 50 + "]" * 50, "nested deeper"),
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(9)),
            "500,000 values",
        ),
    ],
    ids=range(5),
)
def test_bad_yaml_is_located(tmp_path, text, message):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"c\.yaml: .*{message}"):
        read_config(tmp_path / "c.yaml")


def test_families_in_an_edited_default_file_are_kept(tmp_path, monkeypatch):
    (tmp_path / "t.tsv").touch()
    edited = (BUNDLE / "config.yaml").read_text().replace("source: pfam", "source: table")
    (tmp_path / "config.yaml").write_text(edited.replace("table: null", f"table: {tmp_path}/t.tsv", 1))
    assert load_config({"catalog": {"table": str(tmp_path / "t.tsv")}})["families"] == []
    monkeypatch.setattr("surfdom.config.load.DEFAULTS", tmp_path / "config.yaml")
    assert len(load_config({})["families"]) == 10


def test_numbers_may_arrive_as_text():
    config = load_config({"electrostatics": {"ionic_strength": "1e-3"}, "surface": {"max_box": "null"}})
    assert (config["electrostatics"]["ionic_strength"], config["surface"]["max_box"]) == (0.001, None)


def test_an_input_is_never_one_of_the_builds_outputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "results/matrices/shape").mkdir(parents=True)
    (tmp_path / "results/matrices/shape/mine.tsv").touch()
    with pytest.raises(InputError, match="would overwrite"):
        load_config({"matrices": [{"name": "mine", "file": "results/matrices/shape/mine.tsv"}]})


def test_without_pytorch_networks_are_skipped_unless_asked_for(monkeypatch):
    monkeypatch.setattr(MethodInfo, "is_installed", property(lambda info: not info.needs_torch))
    assert list(load_config({})["skipped_methods"]) == ["3dzd-net", "proteinnet", "dgcnn"]
    with pytest.raises(InputError, match="dgcnn needs PyTorch; install"):
        load_config({"methods": ["dgcnn"]})


def test_the_manual_has_every_key():
    manual = (BUNDLE / "docs/configuration.md").read_text()
    for name, rule in schema()["properties"].items():
        for key in [f"{name}.{inner}" for inner in rule.get("properties", [])] or [name]:
            assert f"`{key}`" in manual


def test_a_script_is_found_beside_the_configuration_and_its_imports_count(tmp_path):
    (tmp_path / "rank.py").write_text("import helper")
    (tmp_path / "weights").touch()
    methods = [
        {"name": "a", "command": "python rank.py --model=weights {output}"},
        {"name": "b", "function": "rank.py:f"},
        {"name": "c", "function": "rank:f"},
        {"name": "d", "command": "python -m rank"},
    ]
    entries = load_config({"custom_methods": methods}, [tmp_path / "config.yaml"])["custom_methods"]
    assert entries[0]["command"] == f"python {tmp_path}/rank.py --model={tmp_path}/weights '{{output}}'"
    digests = set()
    for value in (1, 2):
        (tmp_path / "helper.py").write_text(f"N = {value}")
        digests |= set(map(custom_digest, entries))
    assert len(digests) == 8
