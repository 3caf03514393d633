"""TM-align between two chains, and the other similarities on its alignment."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist
from tmtools import tm_align

from surfdom.datatypes.chain import Chain

GDT_CUTOFFS = (1.0, 2.0, 4.0, 8.0)
LDDT_TOLERANCES = (0.5, 1.0, 2.0, 4.0)
LDDT_RADIUS = 15.0

# Its first call binds to NumPy, and two threads that do so at once deadlock.
tm_align(np.eye(3), np.eye(3), "AAA", "AAA")


@dataclass(frozen=True, eq=False)
class Trace:
    alpha_carbons: np.ndarray
    sequence: str

    @classmethod
    def of(cls, chain: Chain) -> "Trace":
        return cls(chain.alpha_carbons, chain.sequence)


@dataclass(frozen=True)
class Similarity:
    """Shares are of the query's residues, so an unaligned one counts as a miss."""

    tm_score: float
    rmsd: float
    gdt_ts: float
    lddt: float
    aligned: int


def tm_score(query: Trace, target: Trace) -> float:
    return tm_align(query.alpha_carbons, target.alpha_carbons, query.sequence, target.sequence).tm_norm_chain1


def similarity(query: Trace, target: Trace) -> Similarity:
    result = tm_align(query.alpha_carbons, target.alpha_carbons, query.sequence, target.sequence)
    in_query, in_target = (np.array(list(row)) != "-" for row in (result.seqxA, result.seqyA))
    partners = np.full_like(query.alpha_carbons, np.nan)
    partners[in_target[in_query]] = target.alpha_carbons[in_query[in_target]]
    moved = query.alpha_carbons @ result.u.T + result.t
    aligned = int((in_query & in_target).sum())
    return Similarity(
        result.tm_norm_chain1, result.rmsd, gdt_ts(moved, partners), lddt(moved, partners), aligned
    )


def gdt_ts(reference: np.ndarray, partners: np.ndarray) -> float:
    """For points already superposed. A missing partner is NaN."""
    distances = np.linalg.norm(reference - partners, axis=1)
    return float(np.mean([distances <= cutoff for cutoff in GDT_CUTOFFS]))


def lddt(reference: np.ndarray, partners: np.ndarray) -> float:
    """The share of the reference's short distances that its partners keep. A missing partner is NaN."""
    distances = pdist(reference)
    errors = np.abs(pdist(partners) - distances)[distances < LDDT_RADIUS]
    return float(np.mean([errors < tolerance for tolerance in LDDT_TOLERANCES]))
