"""What `Detector.deduplicate` returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Deduplication:
    """Each array has an entry for each row."""

    #: False for a duplicate.
    keep: NDArray[np.bool_]
    #: The position of the kept row that it repeats, or its own. With a reference set, always its own.
    representative: NDArray[np.int64]
    #: The position of the text that it repeats in the reference set, or -1.
    reference: NDArray[np.int64]
    #: Against the row that it repeats. NaN for a kept row.
    score: NDArray[np.float32]
    #: "exact", "near_copy" or "paraphrase". None for a kept row.
    match: NDArray[np.object_]
    #: For a kept row, its best-scoring candidate, or -1: an earlier row, or a position in the reference set.
    nearest: NDArray[np.int64]
    #: Against `nearest`, or NaN.
    nearest_score: NDArray[np.float32]
    threshold: float

    def __len__(self) -> int:
        return len(self.keep)

    @property
    def cluster_size(self) -> NDArray[np.int64]:
        """The rows that have the same representative, with the representative."""
        return np.bincount(self.representative, minlength=len(self))[self.representative]
