"""Reading an export. It needs NumPy alone, and PyTorch only for what makes tensors."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from surfdom.errors import InputError

FORMAT_VERSION = 1
RECORD = "export.json"
SPLITS = ("train", "validation", "test")
_PER_VERTEX = ("vertices", "normals", "features", "residues")
Item = dict[str, Any]


def item_file(role: str, number: int) -> str:
    return f"{role}/{number}.npz"


def open_export(folder: Path) -> tuple[Path, dict[str, Any]]:
    """`folder` may also be a build's directory or its `results`."""
    candidates = (folder, folder / "learning", folder / "results/learning")
    root = next((path for path in candidates if (path / RECORD).is_file()), None)
    if root is None:
        raise InputError(f"{folder}: not an export (no {RECORD}); `surfdom export learning` writes one")
    try:
        record = json.loads((root / RECORD).read_bytes())
        version, is_whole = record["format_version"], record["is_whole"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{root / RECORD}: damaged, or not surfdom's") from None
    if version != FORMAT_VERSION:
        raise InputError(
            f"{root / RECORD}: format version {version}, but this surfdom reads {FORMAT_VERSION}"
        )
    if not is_whole:
        raise InputError(f"{root}: the export was interrupted; run it again")
    return root, record


class SurfaceDataset(Sequence[Item]):
    """One split, or all `queries` or the whole `collection`, in ascending order of id."""

    def __init__(self, folder: str | Path, split: str = "train") -> None:
        root, record = open_export(Path(folder))
        if split not in (*SPLITS, "queries", "collection"):
            raise InputError(
                f"no split '{split}'; the choices are {', '.join(SPLITS)}, queries and collection"
            )
        self.folder = root.absolute()
        self.classes: list[str] = record["classes"]
        self.feature_names: list[str] = record["features"]
        self._items = [item for item in record["items"] if split in (item["split"], item["role"])]
        self.ids: list[int] = [item["id"] for item in self._items]

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        item = self._items[index]
        file = self.folder / item_file(item["role"], item["id"])
        try:
            with np.load(file) as stored:
                arrays = {name: stored[name] for name in (*_PER_VERTEX, "faces")}
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise InputError(f"{file}: missing or damaged ({error}); run the export again") from None
        labels = np.zeros(len(self.classes), np.float32)
        labels[item["classes"]] = 1
        indices = {name: arrays[name].astype(np.int64) for name in ("faces", "residues")}
        return {"id": item["id"], **arrays, **indices, "labels": labels}

    @staticmethod
    def collate(items: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """A DataLoader's `collate_fn`: the meshes as one, with `batch` giving each vertex's item."""
        import torch

        sizes = [len(item["vertices"]) for item in items]
        starts = np.cumsum([0, *sizes[:-1]])
        arrays = {name: np.concatenate([item[name] for item in items]) for name in _PER_VERTEX}
        arrays["faces"] = np.concatenate(
            [item["faces"] + start for item, start in zip(items, starts, strict=True)]
        )
        arrays["batch"] = np.repeat(np.arange(len(items)), sizes)
        arrays |= {name: np.array([item[name] for item in items]) for name in ("id", "labels")}
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    @staticmethod
    def to_pyg(item: Mapping[str, Any]) -> Any:
        """As PyTorch Geometric's `Data`, with an edge in each direction."""
        import torch
        from torch_geometric.data import Data

        faces = item["faces"]
        arrays = {
            "x": item["features"],
            "pos": item["vertices"],
            "normal": item["normals"],
            "face": faces.T,
            "edge_index": np.stack([faces.ravel(), np.roll(faces, 1, axis=1).ravel()]),
            "residue": item["residues"],
            "y": item["labels"][None],
        }
        return Data(id=item["id"], **{name: torch.tensor(array) for name, array in arrays.items()})
