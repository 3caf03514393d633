"""Running surfdom as a user does."""

import os
import re
import shutil
import subprocess
import sys

import yaml
from structures import demo_file

from surfdom.system.files import sha256
from surfdom.system.install import BUNDLE

COMMAND = [sys.executable, "-P", "-m", "surfdom"]
LABELS = [
    ("1zaa", "B", "finger"),
    ("1sp1", "L", "finger"),
    ("1ext", "A", "receptor"),
    ("2hey", "R", "receptor"),
]


def surfdom(*arguments, cwd=None, status=0, env=None):
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result


def failure(*arguments, **options):
    """The one line with which a command fails."""
    printed = surfdom(*arguments, status=1, **options).stderr
    assert "Traceback" not in printed
    [line] = re.findall(r"^error: (.*)", printed, re.MULTILINE)
    return line


def project(folder, labels=LABELS, **settings):
    """A user's folder: small structures, a table of three columns, and a configuration."""
    (folder / "my structures").mkdir(parents=True, exist_ok=True)
    for entry, _, _ in labels:
        if not (folder / f"my structures/{entry}.pdb.gz").exists():
            shutil.copy(demo_file(entry), folder / f"my structures/{entry}.pdb.gz")
    table = "file,chain,label\n" + "".join(
        f"my structures/{e}.pdb.gz,{chain},{label}\n" for e, chain, label in labels
    )
    if not (folder / "labels.csv").exists() or (folder / "labels.csv").read_text() != table:
        (folder / "labels.csv").write_text(table)
    return configure(folder, **{"catalog": {"source": "table", "table": "labels.csv"}, **settings})


def configure(folder, **settings):
    """Quick settings, under which nothing can be downloaded unless a test names its own server."""
    folder.mkdir(parents=True, exist_ok=True)
    quick = {
        "tracks": ["shape"],
        "methods": ["volume"],
        "surface": {"scale": 2},
        "structures": {"sources": []},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(quick | settings))
    return folder


def steps(result):
    """What a build said that it did."""
    return set(re.findall(r"\] (.*): done", result.stderr)) - {"all", "scores", "datasets"}


def checksums(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): sha256(path) for path in files}


def documented(page, start):
    """The code block of the manual that starts so."""
    blocks = (BUNDLE / "docs" / page).read_text().split("```")
    return next(block.split("\n", 1)[1] for block in blocks if block.startswith(start))


def has_test_cluster():
    """Never a real one: only that of `.ci/slurm start`."""
    if shutil.which("scontrol") is None or not os.access("/etc/slurm/slurm.conf", os.R_OK):
        return False
    return (
        "= surfdom-test\n"
        in subprocess.run(["scontrol", "show", "config"], capture_output=True, text=True).stdout
    )
