"""Decides which neighbours are worth the model's time."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from paracade.featurizer_ext import kernels
from paracade.scoring.comparison import NEAR_COPY_SHARE
from paracade.search.neighbours import NO_FLOOR
from paracade.search.vectors import LENGTH
from paracade.text import shingles
from paracade.text.analysed import Positions

# From a logistic regression on the bundled model's verdicts for neighbours in its development texts.
_LONGER_WEIGHT, _SHORTER_WEIGHT = 0.5, 0.15
_LOWEST_COSINE = 0.1


def similarities(
    queries: tuple[str, ...], targets: tuple[str, ...], rows: Positions, dots: NDArray[np.int16]
) -> NDArray[np.float64]:
    """[queries, neighbours]: how likely each pair is to match, at a hundredth of the model's cost.

    It is the cosine, plus the weighted shares of the longer and the shorter text that are in their
    longest common subsequence. The cosine finds rewordings, and the subsequence finds typos and disguises.
    Long texts go by their shingles, since a subsequence takes quadratic time. Unrelated ones get NaN,
    as do the places with no row.
    """
    common, longer, shorter = kernels.neighbour_subsequences(queries, targets, rows)
    shares = common / np.where(rows < 0, np.nan, np.maximum([longer, shorter], 1))

    def texts(chosen: NDArray[np.bool_]) -> tuple[list[str], list[str]]:
        own = [queries[at] for at in chosen.nonzero()[0].tolist()]
        return own, [targets[row] for row in rows[chosen].tolist()]

    is_long = shorter >= shingles.LEAST_CHARACTERS
    if is_long.any():
        shares[:, is_long] = shingles.shingle_shares(*texts(is_long))
    if (is_left := (rows >= 0) & (common < 0) & ~is_long).any():
        shares[:, is_left] = _shares(*texts(is_left))
    found: NDArray[np.float64] = dots / LENGTH**2 + _LONGER_WEIGHT * shares[0] + _SHORTER_WEIGHT * shares[1]
    return found


def are_near_copies(a: Sequence[str], b: Sequence[str]) -> NDArray[np.bool_]:
    return _shares(a, b)[0] >= NEAR_COPY_SHARE


def are_near_copies_among(texts: tuple[str, ...], left: Positions, right: Positions) -> NDArray[np.bool_]:
    return are_near_copies(kernels.strings_at(texts, left), kernels.strings_at(texts, right))


def are_fragments(texts: tuple[str, ...], left: Positions, right: Positions) -> NDArray[np.bool_]:
    """Whether one text is a single word, and the other says far more.

    A model may take the rest for padding, and one such text would then gather a cluster of unrelated ones.
    That costs more than one wrong pair, so this is stricter than the cap that every score has.
    """
    found = kernels.lone_word_pairs(texts, left, right)
    if found.any():
        found[found] = ~are_near_copies_among(texts, left[found], right[found])
    return found


def floor_for(similarity: float) -> int:
    """The dot product that a pair must exceed to be this similar."""
    cosine = max(similarity - _LONGER_WEIGHT - _SHORTER_WEIGHT, _LOWEST_COSINE)
    return NO_FLOOR if similarity == -math.inf else int(LENGTH**2 * cosine)


def numbers_allow(own: NDArray[np.uint64], others: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """[queries, neighbours]: False where a number was changed, except for each query's nearest neighbour.

    Models almost never match such a pair, and a template with a serial number makes them without end.
    """
    allowed: NDArray[np.bool_] = ((own[:, None] & ~others) == 0) | ((others & ~own[:, None]) == 0)
    allowed[:, :1] = True
    return allowed


def _shares(a: Sequence[str], b: Sequence[str]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    # rapidfuzz takes strings of any length. It is kept out of the start-up time.
    from rapidfuzz import process
    from rapidfuzz.distance import LCSseq

    common = process.cpdist(a, b, scorer=LCSseq.similarity, dtype=np.int32).reshape(-1)
    lengths = _lengths(a, b)
    return common / lengths.max(axis=0), common / lengths.min(axis=0)


def _lengths(a: Sequence[str], b: Sequence[str]) -> NDArray[np.int64]:
    return np.array([kernels.string_lengths(a), kernels.string_lengths(b)])
