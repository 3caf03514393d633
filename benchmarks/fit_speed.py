"""`fit` against TM-align, on two threads, and on ten times the targets. Usage: fit_speed.py BUILD"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measuring import SURFDOM, cost_of, matrix_of

from surfdom.system.programs import limit_threads


def timed(work: Callable[[], object]) -> tuple[float, float]:
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    return time.process_time() - cpu, time.perf_counter() - wall


def main() -> None:
    limit_threads(1)
    from surfdom.api import load_dataset
    from surfdom.methods.runner import runner_for
    from surfdom.references.tables import tmalign_matrix

    build = Path(sys.argv[1]).absolute()
    dataset = load_dataset(build)
    queries, targets = dataset.mesh_paths("queries"), dataset.mesh_paths("collection")
    one, two = (runner_for("fit", "shape", 0, {}, build / "cache", threads=count) for count in (1, 2))
    matrix_of(two, queries[:1], [*queries, *targets])
    fit_cpu, one_wall = timed(lambda: matrix_of(one, queries, targets))
    _, two_wall = timed(lambda: matrix_of(two, queries, targets))
    tmalign_cpu, _ = timed(lambda: tmalign_matrix(dataset))
    pairs = len(queries) * len(targets)
    print(f"a pair: fit {1000 * fit_cpu / pairs:.1f} ms, TM-align {1000 * tmalign_cpu / pairs:.1f} ms")
    print(f"fit / TM-align: {fit_cpu / tmalign_cpu:.2f}; two threads: {one_wall / two_wall:.2f} times one")

    with tempfile.TemporaryDirectory(dir=build) as scratch:
        for copy in range(10):
            Path(scratch, "targets", str(copy)).mkdir(parents=True)
            for target in targets:
                os.link(target, Path(scratch, "targets", str(copy), target.name))
        options = ["--out", Path(scratch, "hits.tsv"), "--cache", build / "cache", "--threads", 2]
        for folder, count in (("targets/0", len(targets)), ("targets", 10 * len(targets))):
            cost = cost_of([*SURFDOM, "search", queries[3], Path(scratch, folder), *options])
            print(f"surfdom search, {count} described targets: {cost}")


if __name__ == "__main__":
    main()
