"""Joins each text to its best-scoring candidate, as if one at a time, with the scoring done in batches.

A text is scored against the representatives of its nearest earlier texts. Following the nearest texts, kept
or not, splits far fewer large clusters than searching among the kept ones does.
"""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from paracade.featurizer_ext import kernels
from paracade.scoring.threshold import as_compared, reaches
from paracade.search.candidates import Candidates
from paracade.text.analysed import Positions
from paracade.text.rows import TextRows

_UNDECIDED = -1


class PairScorer(Protocol):
    """Texts or records that are known by their positions, and can be scored in pairs."""

    @property
    def texts(self) -> TextRows: ...

    def score(self, left: Positions, right: Positions) -> NDArray[np.float32]: ...


class Best(NamedTuple):
    """For each text, its best-scoring candidate and the score, or -1 twice."""

    rows: Positions
    scores: NDArray[np.float32]

    @classmethod
    def none(cls, count: int) -> "Best":
        return cls(np.full(count, -1), np.full(count, -1, np.float32))


class Joiner:
    """The clusters of a pool, as they grow. Give it each block in turn."""

    def __init__(self, pool: PairScorer, threshold: float, so_far: Best | None = None) -> None:
        """`so_far` has what earlier passes found."""
        self._pool = pool
        self._threshold = threshold
        self._representatives = np.arange(len(pool.texts))
        if so_far is not None:
            is_merged = reaches(so_far.scores, threshold)
            self._representatives[is_merged] = so_far.rows[is_merged]

    def join(self, block: Positions, found: Candidates) -> Best:
        """A text that was in no block, and is not merged, stands for itself."""
        rounds = found.rounds_for_best()
        best = Best.none(len(block))
        tried = np.full((len(block), rounds.shape[1] + 1), -1)
        scores = np.full(tried.shape, np.nan, np.float32)
        state = tried, scores, float(as_compared(self._threshold)), self._representatives, *best
        self._representatives[block] = _UNDECIDED
        while True:
            kernels.join_step(block, found.rows, rounds, *state)
            wanted = np.flatnonzero((tried >= 0) & np.isnan(scores))
            if not len(wanted):
                return best
            scores.flat[wanted] = self._pool.score(block[wanted // tried.shape[1]], tried.flat[wanted])


def best_candidates(pool: PairScorer, block: Positions, found: Candidates) -> Best:
    """For a reference set, in which each text is its own representative."""
    rows, chosen = found.rows, found.passing()
    scores = np.full(chosen.shape, -1, np.float32)
    scores[chosen] = pool.score(block[np.nonzero(chosen)[0]], rows[chosen])
    peaks = scores.max(axis=1)
    lowest = np.where(scores == peaks[:, None], rows, len(pool.texts)).min(axis=1)
    return Best(np.where(peaks < 0, -1, lowest), peaks)
