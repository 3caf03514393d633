"""Sequence identity: the identical residues of a local BLOSUM62 alignment, over the shorter length."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

# A gap of n residues costs this plus n - 1. Most libraries mean the first by "11 and 1", BLAST the second.
GAP_OPENINGS = (11, 12)
_LAMBDA, _K = 0.267, 0.041  # Karlin and Altschul's parameters for these scores


class Aligner:
    """One sequence against many, on all of a core's vector lanes."""

    def __init__(self, sequences: Sequence[str]) -> None:
        import pyopal

        self.sequences = list(sequences)
        self.lengths = np.array([len(sequence) for sequence in sequences])
        self._database = pyopal.Database(sequences)

    def align(
        self, query: str, start: int = 0, opening: int = GAP_OPENINGS[0]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The score and the identity with each sequence from `start` on.

        Scores are scaled up and each identical pair adds 1, so the remainder counts the identical residues
        without a traceback. Among equally good alignments, that takes the one with the most.
        """
        if start >= len(self.sequences):
            return np.empty(0), np.empty(0)
        scale = 1 << len(query).bit_length()
        results = _scaled_aligner(scale, opening).align(query, self._database, algorithm="sw", start=start)
        scores, identical = np.divmod([result.score for result in results], scale)
        return scores, identical / np.minimum(self.lengths[start:], len(query))

    def highest_identity(self, query: str, start: int = 0) -> np.ndarray:
        """Under either way of counting a gap, so that no aligner finds more."""
        return np.max([self.align(query, start, opening)[1] for opening in GAP_OPENINGS], axis=0)

    def e_values(self, query: str) -> np.ndarray:
        return _K * len(query) * self.lengths * np.exp(-_LAMBDA * self.align(query, 0, GAP_OPENINGS[1])[0])


def as_share(identity: float) -> float:
    """People write 30% as 0.3 or as 30."""
    return identity / 100 if identity > 1 else identity


def redundant(sequences: Sequence[str], max_identity: float) -> dict[int, tuple[int, float]]:
    """Each sequence that is too like an earlier one that stays, with that one and their identity."""
    aligner, dropped = Aligner(sequences), dict[int, tuple[int, float]]()
    for at, sequence in enumerate(sequences):
        if at not in dropped:
            identities = aligner.highest_identity(sequence, at + 1)
            for later in np.flatnonzero(identities > max_identity).tolist():
                dropped.setdefault(at + 1 + later, (at, float(identities[later])))
    return dropped


@cache
def _scaled_aligner(scale: int, opening: int) -> Any:
    import pyopal
    from scoring_matrices import ScoringMatrix

    blosum = ScoringMatrix.from_name("BLOSUM62")
    values = scale * np.array(blosum) + np.eye(len(blosum.alphabet))
    return pyopal.Aligner(
        ScoringMatrix(values.tolist(), blosum.alphabet), gap_open=scale * opening, gap_extend=scale
    )
