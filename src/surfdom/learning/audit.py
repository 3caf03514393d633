"""How near each validation and test item is to the training set."""

from collections.abc import Sequence

import pandas as pd
from joblib import Parallel, delayed

from surfdom.dataset.identity import Aligner
from surfdom.dataset.layout import Dataset
from surfdom.formats.pqr import read_pqr
from surfdom.references.alignment import Trace, tm_score

COLUMNS = ["id", "split", "nearest_train_id", "identity", "tm_score"]


def audit(
    dataset: Dataset, sequences: Sequence[str], splits: Sequence[str], threads: int = 1
) -> pd.DataFrame:
    """The TM-score is normalised by the held-out item's length."""
    training = [row for row, split in enumerate(splits) if split == "train"]
    aligner, ids, atoms = (
        Aligner([sequences[row] for row in training]),
        dataset.ids[1],
        dataset.structure_paths("collection"),
    )

    def examined(row: int) -> tuple:
        identities = aligner.align(sequences[row])[1]
        nearest = training[identities.argmax()]
        score = tm_score(*(Trace.of(read_pqr(atoms[at])) for at in (row, nearest)))
        return ids[row], splits[row], ids[nearest], identities.max(), score

    held_out = (row for row, split in enumerate(splits) if split != "train")
    return pd.DataFrame(
        Parallel(threads, backend="threading")(map(delayed(examined), held_out)), columns=COLUMNS
    )
