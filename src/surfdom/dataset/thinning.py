"""Leaving out prepared structures for their sequences: redundant ones, and relatives of what is scored."""

import math
from collections.abc import Mapping, Sequence

from surfdom.catalog.plan import Item
from surfdom.dataset.identity import Aligner, as_share, redundant

_RELATED = 1e-5  # the e-value of one pair, so that thousands of pairs give no false hit


def too_alike(items: Sequence[Item], sequences: Mapping[int, str], max_identity: float) -> dict[int, str]:
    """The reason for each index that goes. Of two items, the better resolved stays."""
    members = [at for at in sequences if items[at].role == "collection"]
    members.sort(key=lambda at: (items[at].resolution or math.inf, -len(sequences[at]), items[at].key))
    dropped = redundant([sequences[at] for at in members], as_share(max_identity))
    return {
        members[
            at
        ]: f"redundant: {identity:.0%} identical to {items[members[kept]]} (collection.max_identity)"
        for at, (kept, identity) in dropped.items()
    }


def in_scored_folds(
    items: Sequence[Item], sequences: Mapping[int, str], scored: Sequence[str]
) -> dict[int, str]:
    """The reason for each training item whose fold has a member that is a relative of a scored sequence."""
    members = [at for at in sequences if items[at].fold]
    if not members or not scored:
        return {}
    aligner, found = Aligner([sequences[at] for at in members]), dict[str, Item]()
    for sequence in dict.fromkeys(scored):
        for at in (aligner.e_values(sequence) < _RELATED).nonzero()[0]:
            found.setdefault(items[members[at]].fold, items[members[at]])
    return {
        at: f"its fold {items[at].fold} has {found[items[at].fold]}, a relative of what is scored"
        for at in members
        if items[at].fold in found
    }
