"""Texts that were analysed once, to be used in any number of pairs."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from paracade.featurizer_ext import kernels
from paracade.text import Normalised

Positions: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Analysed:
    """Distinct normalised texts. A pair is two positions in it."""

    normalised: list[Normalised]
    texts: kernels.Texts
    embedded: kernels.Embedded

    def lengths(self, left: Positions, right: Positions) -> NDArray[np.int32]:
        """The tokens in the longer text of each pair."""
        counts = self.embedded.tokens.counts
        return np.maximum(counts[left], counts[right])
