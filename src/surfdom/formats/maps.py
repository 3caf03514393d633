"""Reading a density map, in the MRC or CCP4 format."""

import io
import re
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from surfdom.errors import InputError
from surfdom.system.files import check_size, read_uncompressed

MAX_MAP_MB = 1100  # 640 voxels a side
_ENDING = re.compile(r"\.(mrc|map|ccp4)(\.gz)?$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class DensityMap:
    values: np.ndarray  # by x, y and z
    origin: np.ndarray
    axes: np.ndarray  # a row for each index: its step in Å


def is_map(path: Path) -> bool:
    return _ENDING.search(path.name) is not None


def read_map(path: Path) -> DensityMap:
    from mrcfile.mrcinterpreter import MrcInterpreter

    check_size(path, MAX_MAP_MB)
    try:
        content = read_uncompressed(path, MAX_MAP_MB)
        with warnings.catch_warnings(action="ignore"):
            header = MrcInterpreter(io.BytesIO(content), permissive=True, header_only=True).header
            sizes = [int(header[name]) for name in ("nx", "ny", "nz")]
            if min(sizes) < 2 or sizes[0] * sizes[1] * sizes[2] > len(content):
                raise ValueError(
                    f"its header claims {' x '.join(map(str, sizes))} voxels, which it does not hold"
                )
            data = MrcInterpreter(io.BytesIO(content), permissive=True).data
    except (ValueError, OverflowError, MemoryError) as error:
        raise InputError(f"{path}: not a readable MRC or CCP4 map ({error})") from None
    order = [int(header[name]) - 1 for name in ("maps", "mapr", "mapc")]
    samples = np.array([header[name] for name in ("mx", "my", "mz")], float)
    lengths, angles = np.array(header.cella.tolist(), float), np.radians(header.cellb.tolist())
    if data is None or data.ndim != 3 or data.dtype.kind not in "fiu" or sorted(order) != [0, 1, 2]:
        raise InputError(f"{path}: the map is cut short, or is no volume of real numbers")
    if not (np.all(samples > 0) and np.all((lengths > 0) & (lengths < 1e5)) and np.isfinite(data).all()):
        raise InputError(f"{path}: the map has no voxel size, or values that are not finite")
    axes = _cell(lengths, np.where(angles > 0, angles, np.pi / 2)) / samples[:, None]
    start = np.array([header[name] for name in ("nzstart", "nystart", "nxstart")])[np.argsort(order)]
    origin = np.nan_to_num(np.array(header.origin.tolist(), float))
    if not np.isfinite(axes).all():
        raise InputError(f"{path}: the map's cell has impossible angles")
    # EM programs give the origin in Å, and crystallographic ones as the first voxel's index.
    return DensityMap(
        data.transpose(np.argsort(order)).astype(np.float32), origin if origin.any() else start @ axes, axes
    )


def _cell(lengths: np.ndarray, angles: np.ndarray) -> np.ndarray:
    cosines = np.cos(angles).round(7)
    gram = np.array([[1, cosines[2], cosines[1]], [cosines[2], 1, cosines[0]], [cosines[1], cosines[0], 1]])
    try:
        return np.linalg.cholesky(gram) * lengths[:, None]
    except np.linalg.LinAlgError:
        return np.full((3, 3), np.nan)
