"""`Engine`: a loaded model with its options, which every job takes. `Detector` is its public face."""

import math
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from paracade.errors import InputError, MissingTopicWarning
from paracade.featurizer_ext.kernels import string_lengths
from paracade.model.bundled import Bundled, choose
from paracade.model.folder import Model
from paracade.scoring.scorer import Scorer
from paracade.search.search import Search
from paracade.search.settings import SearchSettings
from paracade.text import DEFAULT_IGNORE, Normalised, Normaliser
from paracade.text.analysed import Analysed, Positions
from paracade.text.rows import TextRows
from paracade.threads import thread_count

# A thread analyses this many characters at a time, which bounds its memory.
_CHUNK_CHARACTERS = 250_000
# More fit where no encoder keeps a vector for each token. That fills the batches, which a GPU wants large.
_LIGHT_CHUNK_CHARACTERS = {"cpu": 600_000, "cuda": 2_000_000}
# Below this, starting a thread costs more than it saves.
_SMALLEST_SHARE = 8_000
# What a pair costs beyond its characters, so that blank rows are chunked too.
_PAIR_CHARACTERS = 16


@dataclass(frozen=True)
class EngineOptions:
    """The arguments of `Detector`: all that another process needs to load the same engine."""

    model: str | Path | None = None
    device: str = "auto"
    threads: int | None = None
    ignore: tuple[str, ...] = DEFAULT_IGNORE
    early_exit: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.model, str | PathLike | None):
            raise InputError(f"model is {self.model!r}. Give a model's name or folder, or None.")
        if self.early_exit not in (True, False):
            raise InputError(f"early_exit is {self.early_exit!r}. Give True or False.")


@dataclass(frozen=True)
class Engine:
    """A model that is ready to run. Threads can share one, and it is pickled as its options alone."""

    options: EngineOptions
    normaliser: Normaliser
    scorer: Scorer
    search: Search
    #: How many to use, where `options.threads` is how many were asked for.
    threads: int

    @classmethod
    def load(cls, options: EngineOptions) -> Self:
        threads = thread_count(options.threads)
        normaliser = Normaliser(options.ignore)
        chosen = choose(options.model)
        model = Model.load(chosen)
        scorer = Scorer(model, options.device, early_exit=options.early_exit)
        search = Search(scorer, SearchSettings.of(model))
        # The process that unpickles the engine may have another working directory.
        located = chosen if isinstance(chosen, Bundled) else chosen.resolve()
        return cls(replace(options, model=located), normaliser, scorer, search, threads)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).load, (self.options,)

    def normalise(self, text: str) -> Normalised:
        """A text past the length limit is literal, so it matches only its exact copies."""
        return self.scorer.featurizer.normalise(self.normaliser, text)

    def normalise_all(self, texts: list[str]) -> list[Normalised]:
        """As `normalise` for each, and faster."""
        if self.scorer.featurizer.needs_case:
            return list(map(self.normalise, texts))
        return self.normaliser.each(texts, self.normalise)

    def normalise_rows(self, texts: list[str]) -> TextRows:
        """The same, for very many."""
        if self.scorer.featurizer.needs_case:
            return TextRows.of(map(self.normalise, texts))
        return TextRows.normalised(self.normaliser, texts, self.normalise)

    def score(self, a: list[str], b: list[str], topics: list[str] | None = None) -> NDArray[np.float32]:
        """Score each raw text of `a` against the one beside it in `b`, in chunks that the threads share."""
        featurizer = self.scorer.featurizer
        scores = np.empty(len(a), np.float32)

        def score_chunk(chunk: slice) -> None:
            analysed, positions = self._analyse(a[chunk] + b[chunk], topics and topics[chunk])
            scores[chunk] = self.scorer.score(analysed, *positions.reshape(2, -1))

        most = _LIGHT_CHUNK_CHARACTERS[self.scorer.graph.device] if featurizer.is_light else _CHUNK_CHARACTERS
        sizes = string_lengths(a) + string_lengths(b) + _PAIR_CHARACTERS
        sizes *= featurizer.embedder.cost
        chunks = list(_chunks(sizes, most, self.threads))
        if len(chunks) < 2 or self.threads == 1:
            for chunk in chunks:
                score_chunk(chunk)
        else:
            # The pool lives for one call, so an idle engine has no threads and is safe to fork.
            with ThreadPoolExecutor(self.threads, "paracade") as pool:
                list(pool.map(score_chunk, chunks))
        return scores

    def _analyse(self, texts: list[str], topics: list[str] | None) -> tuple[Analysed, Positions]:
        """From raw texts. Where the model allows it, only those that are not plain pass through Python."""
        featurizer = self.scorer.featurizer
        forms = self.normaliser.plain_forms(texts) if featurizer.takes_forms else None
        if forms is None:
            return featurizer.analyse(featurizer.with_topics(self.normalise_all(texts), topics))
        positions = forms.positions
        others = np.flatnonzero(positions < 0).tolist()
        analysed, positions[others] = featurizer.analyse([self.normalise(texts[at]) for at in others], forms)
        return analysed, positions

    def warn_without_topics(self, topics: object = None) -> None:
        """Call it from a public function, whose caller the warning then points at."""
        if topics is None and self.scorer.featurizer.needs_topic:
            message = "The model was trained with topics, and without them it finds many false matches."
            warnings.warn(MissingTopicWarning(message), stacklevel=3)


def _chunks(sizes: NDArray[np.int64], most: int, threads: int) -> Iterator[slice]:
    """Runs of pairs of about equal size, in a number that keeps the threads equally busy."""
    ends = np.cumsum(sizes)
    total = int(sizes.sum())
    threads = max(min(threads, total // _SMALLEST_SHARE), 1)
    count = threads * math.ceil(total / (threads * most))
    cuts = np.searchsorted(ends, np.linspace(0, total, count + 1), side="right").tolist()
    return (slice(start, end) for start, end in pairwise(cuts) if end > start)
