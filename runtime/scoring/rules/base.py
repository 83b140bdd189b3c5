"""What a rule offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from paracade.scoring.batch import PairBatch, Scores, ScoringPart
from paracade.text.analysed import Analysed, Positions

#: Scores the pairs that a rule makes of its own, such as windows.
Onward: TypeAlias = Callable[[PairBatch], Scores]
#: A rule that only doubts the tiers' score limits it to no less than this.
LOWEST_CEILING = np.float32(0.1)


class Ruling(NamedTuple):
    """What a rule says of the pairs to which it applies."""

    #: The most that each may score.
    ceilings: Scores
    #: Whether it goes no further, so that its lowest ceiling is its score.
    settled: NDArray[np.bool_] | bool = False


class Rule(ScoringPart, ABC):
    """One entry in the manifest's list of rules."""

    #: It is about what the tiers can read, so it also judges the pairs that other rules make.
    sees_made_pairs = False
    #: The pairs that it makes are like any short texts, so they meet every rule that follows it.
    makes_ordinary_pairs = False
    #: It has an `is_foreign` of its own.
    knows_language = False

    @abstractmethod
    def trigger(self) -> dict[str, int]:
        """It is asked only about the pairs in which one of these `kernels.PAIR_MEASURES` is that high."""

    def applies(self, analysed: Analysed, i: int, j: int) -> bool:
        """For a pair that meets `trigger`, as the positions of its texts."""
        return True

    @abstractmethod
    def judge(self, pairs: PairBatch, onward: Onward) -> Ruling: ...

    def estimate_misses(
        self, texts: tuple[str, ...], left: Positions, right: Positions, threshold: float, scores: Scores
    ) -> None:
        """Put into `scores` an estimate for each pair that it would clearly settle under the threshold."""

    def is_foreign(self, text: str) -> bool:
        """Whether it keeps this normalised text from the tiers, as not in their language."""
        return False
