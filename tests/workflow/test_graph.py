import re
import subprocess
import sys

import pytest

from surfdom.system.install import BUNDLE


@pytest.mark.slow
def test_the_readmes_graph_is_the_workflows():
    drawn = subprocess.check_output([sys.executable, BUNDLE / "docs/rule_graph.py"], text=True)
    assert re.search(r"```mermaid\n(.*?)```", (BUNDLE / "README.md").read_text(), re.DOTALL)[1] == drawn
