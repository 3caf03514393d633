"""The `datasets` target against another checkout's. Usage: build.py OTHER_CHECKOUT CONFIG...

The two builds run at once, each on one core, so that the machine's other load weighs on both alike.
"""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import SURFDOM, cost_of

from surfdom.api import load_dataset
from surfdom.system.install import BUNDLE


def build(checkout: Path) -> tuple[float, int, dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--cores", 1, "--directory", folder, "--configfile", *sys.argv[2:]]
        cost = cost_of(
            ["env", f"PYTHONPATH={checkout.absolute()}/src", *SURFDOM, "build", "datasets", *options]
        )
        megabytes = int(subprocess.check_output(["du", "-sm", f"{folder}/cache"]).split()[0])
        files = load_dataset(folder).manifest["files"]
    return cost.cpu_s, megabytes, {name: value for name, value in files.items() if name.endswith(".ply")}


if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        ours, theirs = pool.map(build, [BUNDLE, Path(sys.argv[1])])
    print(f"CPU: {ours[0]:.0f} s against {theirs[0]:.0f} s, a ratio of {ours[0] / theirs[0]:.2f}")
    print(f"cache: {ours[1]} MB against {theirs[1]} MB, a ratio of {ours[1] / theirs[1]:.2f}")
    print(f"{len(ours[2].items() & theirs[2].items())} of {len(theirs[2])} meshes have the same bytes")
