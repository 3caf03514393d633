"""The second stage: hydrogens, charges and radii."""

from surfdom.preparation.product import Atoms
from surfdom.structure.protonate import ProtonationSettings, protonate


def run(cleaned: Atoms, time_limit_s: float, ph: float, force_field: str) -> Atoms:
    chain = protonate(cleaned.chain, ProtonationSettings(ph, force_field), time_limit_s)
    counts = {
        "chain": cleaned.record["chain"],
        "residues": len(chain.sequence),
        "heavy_atoms": int(chain.is_heavy.sum()),
        "atoms": len(chain.atom_names),
    }
    return Atoms(chain, cleaned.origin, {**counts, **cleaned.record, "net_charge": round(chain.net_charge)})
