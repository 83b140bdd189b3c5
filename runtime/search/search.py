"""The one search: from queries, targets and an effort to candidates, and from candidates to scores."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from paracade.embedders import StaticEmbedder
from paracade.errors import BorrowedVectorsWarning
from paracade.model.folder import Model
from paracade.scoring.scorer import Scorer
from paracade.search import screen
from paracade.search.candidates import Candidates
from paracade.search.effort import Effort
from paracade.search.neighbours import Mapper, Neighbours
from paracade.search.settings import SearchSettings
from paracade.search.vectors import Projected, Vectoriser
from paracade.text import Normalised
from paracade.text.analysed import Positions
from paracade.text.rows import TextRows

#: Takes the queries' directions, how many neighbours each gets, and the dot product that those must exceed.
FindNearest: TypeAlias = Callable[[NDArray[np.int8], int, int], Neighbours]
#: Scores the first half of the texts against the second, as `Scorer.score_texts` does.
ScoreHalves: TypeAlias = Callable[[list[Normalised]], NDArray[np.float32]]
_SCREENED_AT_ONCE = 2048
_BORROWED = (
    "The model has no search vectors of its own, so its candidates come from the English table of edge. "
    'Train it again, or accept that with "search": {"vectors": "edge"} in its manifest.'
)


class Queries(NamedTuple):
    """Normalised texts to search for, with the fields of their `SearchVectors`."""

    texts: Sequence[str]
    directions: NDArray[np.int8]
    numbers: NDArray[np.uint64] | None = None


class Targets(NamedTuple):
    """Normalised texts to search among. Their owner knows which of them each query may see."""

    #: A tuple is read in place. Of any other kind, the neighbours are copied.
    texts: Sequence[str]
    nearest: FindNearest
    #: If the queries have these too, time is saved by skipping neighbours with a changed number.
    numbers: NDArray[np.uint64] | None = None


@dataclass(frozen=True)
class Search:
    """A model's way of finding the pairs that are worth scoring, for dedup, the index and the cluster."""

    scorer: Scorer
    settings: SearchSettings

    @cached_property
    def vectorise(self) -> Vectoriser:
        featurizer = self.scorer.featurizer
        embedder = featurizer.embedder
        if self.settings.vectors == "encoder":
            return Vectoriser(Projected.of(self.scorer.model, embedder), self.settings, featurizer.language)
        if self.settings.vectors == "edge" or not isinstance(embedder, StaticEmbedder):
            if self.settings.vectors is None:
                warnings.warn(BorrowedVectorsWarning(_BORROWED), stacklevel=1)
            embedder = Model.load(None).featurizer().embedder
        assert isinstance(embedder, StaticEmbedder)
        return Vectoriser(embedder, self.settings, featurizer.language)

    def candidates(
        self, queries: Queries, targets: Targets, effort: Effort, each: Mapper = map
    ) -> Candidates:
        """Find each query's neighbours by their vectors, and screen them."""
        effort = effort.adjusted(self.settings)
        floor = screen.floor_for(effort.least_similarity)
        rows, dots = targets.nearest(queries.directions, effort.neighbours, floor)
        places = rows
        if queries.numbers is not None and targets.numbers is not None:
            places = np.where(screen.numbers_allow(queries.numbers, targets.numbers[rows]), rows, -1)
        if isinstance(targets.texts, tuple):
            others = targets.texts
        else:
            others = tuple(targets.texts[row] for row in places[places >= 0].tolist())
            places = np.where(places >= 0, np.cumsum(places >= 0).reshape(rows.shape) - 1, -1)

        def screen_from(start: int) -> NDArray[np.float64]:
            batch = slice(start, start + _SCREENED_AT_ONCE)
            return screen.similarities(tuple(queries.texts[batch]), others, places[batch], dots[batch])

        similarities = np.concatenate(list(each(screen_from, range(0, len(rows) or 1, _SCREENED_AT_ONCE))))
        return Candidates(rows, similarities, effort)

    def score(
        self,
        a: list[Normalised],
        b: list[Normalised],
        near_only: bool = False,
        run: ScoreHalves | None = None,
    ) -> NDArray[np.float32]:
        """The model's score for each pair, or -1 for one that may not match whatever the model says."""
        run = run or self.scorer.score_texts
        left = np.arange(len(a))
        allowed = self._are_allowed(tuple(text.text for text in a + b), left, left + len(a), near_only)
        scores = np.full(len(a), -1, np.float32)
        if allowed.any():
            scores[allowed] = run(list(compress(a + b, 2 * allowed.tolist())))
        return scores

    def score_rows(
        self, texts: TextRows, left: Positions, right: Positions, near_only: bool, threshold: float | None
    ) -> NDArray[np.float32]:
        """As `score`, with the rest as for `Scorer.score_rows`."""
        allowed = self._are_allowed(texts.strings, left, right, near_only)
        scores = np.full(len(left), -1, np.float32)
        scores[allowed] = self.scorer.score_rows(texts, left[allowed], right[allowed], threshold)
        return scores

    def _are_allowed(
        self, texts: tuple[str, ...], left: Positions, right: Positions, near_only: bool
    ) -> NDArray[np.bool_]:
        if near_only:
            return screen.are_near_copies_among(texts, left, right)
        if self.scorer.featurizer.embedder.is_multilingual:
            # Fragments are known by their Latin words, of which a whole Chinese sentence may have one.
            return np.ones(len(left), bool)
        return ~screen.are_fragments(texts, left, right)
