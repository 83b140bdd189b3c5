"""The texts of one run, searched and scored on several threads. No batch depends on the thread count."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from paracade.featurizer_ext import kernels
from paracade.search.candidates import Candidates
from paracade.search.effort import Effort
from paracade.search.neighbours import Mapper, Neighbours, nearest_in_batches
from paracade.search.search import FindNearest, Queries, Search, Targets
from paracade.search.vectors import SearchVectors
from paracade.text import Normalised
from paracade.text.analysed import Positions
from paracade.text.rows import TextRows

_PAIR_BATCH_CHARACTERS = 100_000
_TEXT_BATCH_CHARACTERS = 100_000
# What a text costs beyond its characters.
_TEXT_CHARACTERS = 16


@dataclass(frozen=True)
class Pool:
    """The queries and the targets of one run, which are known by their positions in it."""

    texts: TextRows
    vectors: SearchVectors
    search: Search
    effort: Effort
    near_only: bool
    threads: Executor
    #: How many threads there are.
    shares: int
    #: With it, a pair that is clearly under it may get only an estimate of its score.
    threshold: float | None = None

    @cached_property
    def _pairs(self) -> "RowScorer":
        return RowScorer(self.texts, self.search, self.near_only, self.threads, self.threshold)

    def candidates(self, block: Positions, nearest: FindNearest) -> Candidates:
        directions, numbers = self.vectors
        strings = self.texts.strings
        queries = Queries(kernels.strings_at(strings, block), directions[block], numbers[block])
        targets = Targets(strings, nearest, numbers)
        return self.search.candidates(queries, targets, self.effort, self.threads.map)

    def between(
        self, starts: Positions, ends: Positions, labels: NDArray[np.int32] | None = None
    ) -> FindNearest:
        """Exact search, as by `nearest_in_batches`."""

        def nearest(queries: NDArray[np.int8], count: int, floor: int) -> Neighbours:
            targets = self.vectors.directions
            return nearest_in_batches(queries, targets, starts, ends, count, floor, self.threads.map, labels)

        return nearest

    def score(self, left: Positions, right: Positions) -> NDArray[np.float32]:
        """-1 for a pair that is ruled out."""
        return self._pairs.score(left, right)

    def score_in_batches(self, texts: list[Normalised]) -> NDArray[np.float32]:
        """As `Scorer.score_texts`."""
        half = len(texts) // 2
        a, b = texts[:half], texts[half:]
        sizes = _sizes([text.text for text in texts])
        batches = _pair_batches(self.search, sizes[:half] + sizes[half:])
        each: Mapper = self.threads.map if len(batches) > 1 else map
        scores = each(self.search.scorer.score_texts, [a[batch] + b[batch] for batch in batches])
        return np.concatenate(list(scores))


@dataclass(frozen=True)
class RowScorer:
    """`Search.score_rows`, in batches that the threads share."""

    texts: TextRows
    search: Search
    near_only: bool
    threads: Executor
    threshold: float | None

    @cached_property
    def _sizes(self) -> NDArray[np.int64]:
        return _sizes(self.texts.strings)

    def score(self, left: Positions, right: Positions) -> NDArray[np.float32]:
        scores = np.empty(len(left), np.float32)
        score_rows = partial(self.search.score_rows, near_only=self.near_only, threshold=self.threshold)

        def fill(batch: slice) -> None:
            scores[batch] = score_rows(self.texts, left[batch], right[batch])

        batches = _pair_batches(self.search, self._sizes[left] + self._sizes[right])
        each: Mapper = self.threads.map if len(batches) > 1 else map
        list(each(fill, batches))
        return scores


def vectorise(texts: TextRows, search: Search, threads: Executor) -> SearchVectors:
    """In batches, since the work on a text takes far more memory than its vector."""
    directions = np.empty((len(texts), kernels.SEARCH_WIDTH), np.int8)
    numbers = np.empty(len(texts), np.uint64)
    vectoriser = search.vectorise

    def fill(batch: slice) -> None:
        directions[batch], numbers[batch] = vectoriser(texts.strings[batch], texts.cased[batch])

    budget = _TEXT_BATCH_CHARACTERS // search.scorer.featurizer.embedder.cost
    list(threads.map(fill, _batches(_sizes(texts.strings), budget)))
    return SearchVectors(directions, numbers)


def _sizes(texts: Sequence[str]) -> NDArray[np.int64]:
    return kernels.string_lengths(texts) + _TEXT_CHARACTERS


def _pair_batches(search: Search, sizes: NDArray[np.int64]) -> list[slice]:
    return list(_batches(sizes, _PAIR_BATCH_CHARACTERS // search.scorer.featurizer.embedder.cost))


def _batches(sizes: NDArray[np.int64], budget: int) -> Iterator[slice]:
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // budget, prepend=-1)).tolist()
    return (slice(start, end) for start, end in pairwise([*cuts, len(sizes)]))
