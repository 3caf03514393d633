"""A surface for searching by shape alone, in a fifth of the time: ideal hydrogens, and a coarser grid."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from surfdom.datatypes.chain import Chain
from surfdom.datatypes.mesh import Mesh
from surfdom.preparation.stages import stage_settings
from surfdom.structure.choosing import Part
from surfdom.structure.clean import CleaningSettings, clean
from surfdom.structure.entry import Entry
from surfdom.structure.hydrogens import with_ideal_hydrogens
from surfdom.structure.repair import repair
from surfdom.surface.edt import edt_surface
from surfdom.surface.settings import SurfaceSettings

MAX_SCALE = 3.0  # voxels per Å


def quick_surface(entry: Entry, part: Part, config: Mapping[str, Any]) -> tuple[Mesh, Chain]:
    """With the heavy atoms behind it. Raises StructureError if the structure is bad data."""
    settings = stage_settings(config)
    cleaning, surface = CleaningSettings(**settings["cleaned"]), SurfaceSettings(**settings["surfaces"])
    chain_id, cleaned, _ = clean(entry, part, cleaning)
    chain = repair(cleaned, cleaning.max_rebuilt_share)
    coarser = replace(surface, scale=min(surface.scale_for(np.ptp(chain.coordinates, axis=0)), MAX_SCALE))
    named = replace(chain, residue_chains=chain.residue_chains or (chain_id,) * len(chain.residue_names))
    return edt_surface(with_ideal_hydrogens(chain), coarser)[0], named
