import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from surfdom.references.alignment import Trace, gdt_ts, lddt, similarity

LINE = np.outer([0, 4, 8, 30], [1.0, 0, 0])


def test_gdt_ts_by_hand():
    partners = LINE + np.outer([0.5, 1.5, 7, np.nan], [0, 1, 0])
    assert gdt_ts(LINE, partners) == pytest.approx((1 + 2 + 2 + 3) / 16)


def test_lddt_by_hand():
    # Three pairs lie within 15 Å, and their distances change by 0.7, 3 and 2.3.
    assert lddt(LINE, LINE + np.outer([0, 0.7, 3, 50], [1, 0, 0])) == pytest.approx((3 + 1 + 1) / 12)


def test_a_moved_part_of_a_chain_aligns_exactly(surface_of):
    whole = Trace.of(surface_of("1ext").chain)
    part = Trace(Rotation.from_rotvec([1, 2, 3]).apply(whole.alpha_carbons[5:35]) + 9, whole.sequence[5:35])
    found = similarity(part, whole)
    assert [found.tm_score, found.rmsd, found.gdt_ts, found.lddt, found.aligned] == pytest.approx(
        [1, 0, 1, 1, 30], abs=1e-3
    )
    assert similarity(whole, part).gdt_ts == pytest.approx(30 / len(whole.sequence))
