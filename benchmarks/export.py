"""What remeshing keeps and costs, and how quickly items load. Usage: export.py BUILD [ITEMS]"""

import io
import sys
import time
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from surfdom.system.programs import limit_threads


def main() -> None:
    limit_threads(1)
    from surfdom.api import load_dataset
    from surfdom.formats.meshes import read_mesh
    from surfdom.formats.pqr import read_pqr
    from surfdom.learning.features import feature_names, item_arrays
    from surfdom.learning.remeshing import remeshed

    dataset, rows = load_dataset(Path(sys.argv[1])), []
    track = dataset.tracks[-1]
    files = list(
        zip(dataset.mesh_paths("collection", track), dataset.structure_paths("collection"), strict=True)
    )
    for mesh_file, atoms_file in files[: int(sys.argv[2]) if sys.argv[2:] else None]:
        start, stream = time.process_time(), io.BytesIO()
        full = read_mesh(mesh_file)
        small = remeshed(full, 3000)
        arrays = item_arrays(small, full, read_pqr(atoms_file))
        np.savez(stream, **arrays)
        cpu_s, correlation = time.process_time() - start, np.nan
        if track == "electro":
            potential = arrays["features"][:, feature_names(True).index("potential")]
            distances, nearest = KDTree(small.vertices).query(full.vertices[::10], 3)
            between = np.average(potential[nearest], axis=1, weights=1 / (distances + 1e-6) ** 2)
            correlation = np.corrcoef(between, full.potential[::10])[0, 1]
        rows.append(
            [small.volume / full.volume, small.area / full.area, correlation, cpu_s, stream.tell() / 1000]
        )
    names = ["volume kept", "area kept", "potential's correlation", "CPU s", "kB"]
    for name, values in zip(names, np.transpose(rows), strict=True):
        print(f"{name}: median {np.median(values):.3f}, from {values.min():.3f} to {values.max():.3f}")


if __name__ == "__main__":
    main()
