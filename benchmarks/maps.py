"""Simulated noisy maps as queries. Usage: maps.py INDEX STRUCTURE... (named as in the index)"""

import sys
import tempfile
from pathlib import Path

import mrcfile
import numpy as np
from scipy import ndimage

from surfdom.system.programs import limit_threads

SIGMA_PER_RESOLUTION = 0.225  # as in ChimeraX's molmap
NOISE = 0.2  # of the mean density at the atoms, for each voxel


def write_map(path: Path, atoms: np.ndarray, resolution: float, rng: np.random.Generator) -> None:
    voxel = resolution / 3
    edges = [
        np.arange(low - 15, high + 15, voxel) for low, high in zip(atoms.min(0), atoms.max(0), strict=True)
    ]
    counts = np.histogramdd(atoms, edges)[0]
    values = ndimage.gaussian_filter(counts, SIGMA_PER_RESOLUTION * resolution / voxel)
    values += rng.normal(0, NOISE * np.average(values, weights=counts), values.shape)
    with mrcfile.new(path, values.T.astype(np.float32)) as file:
        file.voxel_size = voxel


def main() -> None:
    limit_threads(1)
    from scipy.spatial.transform import Rotation

    from surfdom.api import search
    from surfdom.config.layers import preparation_settings
    from surfdom.index.describing import surface_of
    from surfdom.search.inputs import Input

    index, *names = sys.argv[1:]
    config, rng = preparation_settings([], {"tracks": ["shape"]}), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for at, name in enumerate(names):
            atoms = Rotation.random(rng=rng).apply(surface_of(Input(name, Path(name)), config)[2].coordinates)
            for resolution in (4, 6, 8):
                write_map(Path(folder, f"{resolution}_{at}.mrc"), atoms, resolution, rng)
        hits = search(folder, [index])
    print(*hits.skipped, sep="\n")
    table = hits.table.assign(rank=hits.table.groupby("query").cumcount())
    table[["resolution", "model"]] = table["query"].str.extract(r"(\d)_(\d+)\.mrc$").astype(int)
    for resolution, rows in table.groupby("resolution"):
        is_own = rows["target"] == np.array(names)[rows["model"]]
        own, others = rows[is_own], rows[~is_own]
        print(
            f"{resolution} Å: of {len(names)} models, {(own['rank'] == 0).sum()} come first and "
            f"{(own['e_value'] < 1e-3).sum()} have e < 0.001; "
            f"{(others['e_value'] < 0.01).sum()} other hits have e < 0.01"
        )


if __name__ == "__main__":
    main()
