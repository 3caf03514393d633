from collections import Counter

import numpy as np
import pytest
from Bio import Align
from hypothesis import given
from hypothesis import strategies as st

from surfdom.dataset.identity import Aligner, redundant
from surfdom.learning.splits import SplitSettings, assign, clusters, shortfalls

LETTERS = list("ACDEFGHIKLMNPQRSTVWY")
SETTINGS = SplitSettings("sequence", 0.3, 0.1, 0.1)


def random_sequences(count, seed=0, length=120):
    return ["".join(row) for row in np.random.default_rng(seed).choice(LETTERS, (count, length))]


@given(st.integers(0, 1000), st.integers(20, 300))
def test_identity_is_that_of_biopythons_best_alignment(seed, length):
    rng, [first] = np.random.default_rng(seed), random_sequences(1, seed, length)
    second = "".join(
        rng.choice([letter, rng.choice(LETTERS), "", letter * 3], p=[0.6, 0.36, 0.02, 0.02])
        for letter in first
    )
    theirs = Align.PairwiseAligner(mode="local", open_gap_score=-11, extend_gap_score=-1)
    theirs.substitution_matrix = Align.substitution_matrices.load("BLOSUM62")
    alignments = theirs.align(first, second)
    [score], [identity] = Aligner([second]).align(first)
    assert score == alignments.score
    best = max(alignment.counts().identities for alignment, _ in zip(alignments, range(3000), strict=False))
    # Biopython trims an end that adds nothing to the score, where we count its identical residues.
    assert 0 <= round(identity * min(len(first), len(second))) - best <= 5


def test_a_trimmed_copy_and_a_chain_of_relatives_share_a_cluster():
    a, b, c = random_sequences(3)
    found = clusters([a, b, c, c[15:], a[:60] + b[:60]], [("x",)] * 5, SETTINGS)
    assert found[0] == found[1] == found[4] != found[2] == found[3]
    assert redundant([a, b, a[15:], a[:60] + b[:60]], 0.9) == {2: (0, 1.0)}


@given(st.integers(0, 1000))
def test_clusters_stay_whole_and_classes_are_balanced(seed):
    rng = np.random.default_rng(seed)
    cluster_of = np.repeat(np.arange(200), rng.integers(1, 4, 200))
    labels = [(f"class {cluster % 4}",) for cluster in cluster_of]
    splits = assign(cluster_of, labels, SETTINGS, seed)
    assert (
        splits == assign(cluster_of, labels, SETTINGS, seed) != assign(cluster_of, labels, SETTINGS, seed + 1)
    )
    assert len(set(zip(cluster_of, splits, strict=True))) == 200
    for ((name,), split), count in Counter(zip(labels, splits, strict=True)).items():
        assert count / labels.count((name,)) == pytest.approx(0.8 if split == "train" else 0.1, abs=0.03)


def test_families_held_out_and_a_class_that_cannot_be_split():
    sequences, labels = random_sequences(60), [(f"f{at // 3}",) for at in range(60)]
    by_family = SplitSettings("family", 0.3, 0.1, 0.1)
    splits = assign(clusters(sequences, labels, by_family), labels, by_family, 0)
    assert Counter(split for _, split in set(zip(labels, splits, strict=True))) == {
        "train": 16,
        "validation": 2,
        "test": 2,
    }
    sequences, labels = [*sequences[:30], *[sequences[30]] * 3], [("many",)] * 30 + [("one",)] * 3
    cluster_of = clusters(sequences, labels, SETTINGS)
    assert shortfalls(cluster_of, assign(cluster_of, labels, SETTINGS, 0), labels, SETTINGS) == [
        "The class one cannot be split: it is one cluster, in train"
    ]
