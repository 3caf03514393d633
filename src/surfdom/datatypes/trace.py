"""A surface's residues: all that a search keeps of its atoms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surfdom.datatypes.chain import Chain


@dataclass(frozen=True, eq=False)
class Residues:
    chains: Sequence[str]
    labels: Sequence[str]
    alpha_carbons: np.ndarray

    @classmethod
    def of(cls, chain: Chain, chain_id: str = "") -> "Residues":
        count = len(chain.sequence)
        chains = chain.residue_chains[:count] or (chain_id,) * count
        return cls(chains, chain.residue_labels[:count], chain.alpha_carbons.astype(np.float32))

    def ranges(self, chosen: np.ndarray) -> str:
        """As `A:5-60,90-140`, which `search` and `prepare` read."""
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2).tolist()
        parts, named = [], ""
        for start, end in edges:
            while start < end:
                chain = self.chains[start]
                last = (
                    end - 1
                    if self.chains[end - 1] == chain
                    else next(at for at in range(start, end) if self.chains[at] != chain) - 1
                )
                span = self.labels[start] + f"-{self.labels[last]}" * (last > start)
                parts.append(f"{chain}:" * (chain != named) + span)
                start, named = last + 1, chain
        return ",".join(parts)
