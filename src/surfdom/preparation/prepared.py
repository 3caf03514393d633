"""The stages' products put together, in the entry's own frame."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from surfdom.datatypes.chain import Chain
from surfdom.datatypes.mesh import Mesh
from surfdom.formats import ply
from surfdom.formats.pqr import pqr_text
from surfdom.preparation.product import Atoms, Potential, Surface
from surfdom.preparation.stages import STAGES, require_programs, stage_settings
from surfdom.preparation.status import write_folder


@dataclass(frozen=True, eq=False)
class Prepared:
    """A surface and the protonated atoms behind it."""

    mesh: Mesh
    chain: Chain
    record: dict[str, Any]

    @classmethod
    def of(cls, protonated: Atoms, surfaces: Surface, potentials: Potential | None = None) -> "Prepared":
        vertices = (surfaces.mesh.vertices + protonated.origin).astype(np.float32)
        mesh = Mesh(vertices, surfaces.mesh.faces, potentials.values if potentials else None)
        record = protonated.record | surfaces.record | (potentials.record if potentials else {})
        chain = protonated.chain.shifted(protonated.origin)
        return cls(mesh, chain, record | {"sequence": chain.sequence})

    def files(self, ascii_ply: bool = False) -> dict[str, bytes]:
        files = {"shape.ply": ply.encode(Mesh(self.mesh.vertices, self.mesh.faces), ascii_ply)}
        if self.mesh.potential is not None:
            files["electro.ply"] = ply.encode(self.mesh, ascii_ply)
        return files | {"protonated.pqr": pqr_text(self.chain).encode()}

    def save(self, folder: str | Path, ascii_ply: bool = False) -> None:
        """Write the meshes, the atoms and `status.json`."""
        write_folder(Path(folder), {"status": "ok", **self.record}, self.files(ascii_ply))


def prepare_in_memory(source: Mapping[str, Any], config: Mapping[str, Any]) -> Prepared:
    """Every stage in this process, without a cache. Raises StructureError if the structure is bad data."""
    require_programs(config)
    products: dict[str, Any] = {}
    for name, settings in stage_settings(config).items():
        inputs = [products[earlier] for earlier in STAGES[name].after] or [source]
        products[name] = STAGES[name].run(*inputs, config["time_limit_s"], **settings)
    del products["cleaned"]
    return Prepared.of(**products)
