import os
import shutil
import subprocess
import sys

import pytest

from surfdom.cache.imports import follow_imports
from surfdom.system.install import PACKAGE


def test_imports_are_followed_wherever_they_stand(tmp_path):
    sources = {
        "start.py": "import numpy\ndef f():\n    try:\n        from kit import a\n    except: import other",
        "other.py": "",
        "unused.py": "",
        "kit/__init__.py": "",
        "kit/a.py": "from .b import thing\nimport start",
        "kit/b.py": "thing = 1",
        "kit/unused.py": "",
    }
    (tmp_path / "kit").mkdir()
    for name, text in sources.items():
        (tmp_path / name).write_text(text)
    files, libraries = follow_imports([tmp_path / "start.py"], [tmp_path])
    assert (files, libraries) == (
        sorted(tmp_path / name for name in sources if "unused" not in name),
        ["numpy"],
    )


@pytest.fixture
def copy(tmp_path):
    """A copy of the package, and a way to evaluate something in it."""
    package = shutil.copytree(PACKAGE, tmp_path / "surfdom", ignore=shutil.ignore_patterns("__pycache__"))

    def printed(code):
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split()

    return package, printed


def test_an_edit_changes_the_digests_of_its_importers_alone(copy):
    package, printed = copy
    modules = ["preparation.cleaning", "preparation.surface", "methods.fit", "methods.zernike"]
    code = f"from surfdom.cache.code import code_digest as d; print(*(d('surfdom.' + m) for m in {modules}))"
    for name, expected in {"surface/rays.py": "0110", "methods/fit/judges.json": "0010"}.items():
        before = printed(code)
        (package / name).write_text((package / name).read_text() + "\n")
        assert "".join(str(int(a != b)) for a, b in zip(before, printed(code), strict=True)) == expected


def test_a_kernel_does_not_outlive_an_imported_constant(copy):
    package, printed = copy
    (package / "trial.py").write_text(
        "from surfdom.cache.kernels import kernel\nfrom surfdom.constant import N\n"
        "@kernel()\ndef f(): return N\n"
    )
    code = "from surfdom.trial import f; print(f(), len(f.stats.cache_hits))"
    for value, expected in ((1, ["1", "0"]), (1, ["1", "1"]), (2, ["2", "0"])):
        (package / "constant.py").write_text(f"N = {value}\n")
        assert printed(code) == expected
