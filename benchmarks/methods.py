"""Each method's CPU time for a surface, reading included, and for a pair. Usage: methods.py BUILD"""

import sys
import tempfile
import time
from pathlib import Path

from measuring import describe_all, matrix_of

from surfdom.system.programs import limit_threads

EVERY = 6  # of the collection, in order of size


def main() -> None:
    limit_threads(1)
    from surfdom.api import load_dataset
    from surfdom.methods.registry import METHODS
    from surfdom.methods.runner import runner_for

    build = Path(sys.argv[1])
    dataset = load_dataset(build)
    chosen = dataset.collection["vertices"].argsort()[EVERY // 2 :: EVERY]
    for name, info in METHODS.items():
        for track in info.tracks:
            meshes = [dataset.mesh_paths("collection", track)[row] for row in chosen]
            queries = dataset.mesh_paths("queries", track)[::3]
            model = None if info.learns_from == "nothing" else build / "results/models" / track / name
            with tempfile.TemporaryDirectory() as cache:
                runner = runner_for(name, track, 0, {}, Path(cache))
                matrix_of(runner, queries, queries[:1], model)
                started = time.process_time()
                describe_all(runner, meshes)
                described = time.process_time()
                pairs = matrix_of(runner, queries, meshes, model).size
                per_pair = (time.process_time() - described) / pairs
            per_surface = (described - started) / len(meshes)
            print(f"{name:11}{track:8}{per_surface:6.2f} s a surface {1000 * per_pair:6.1f} ms a pair")


if __name__ == "__main__":
    main()
