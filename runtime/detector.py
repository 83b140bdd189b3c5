"""`Detector`: raw strings in, scores out."""

import warnings
from collections.abc import Callable, Hashable, Iterable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paracade.dedup.result import Deduplication
from paracade.engine import Engine, EngineOptions
from paracade.errors import InputError
from paracade.featurizer_ext.kernels import string_lengths
from paracade.inputs import MAX_CHARACTERS, Threshold, as_count, as_flag, as_text, as_texts, long_text_warning
from paracade.model.folder import Model
from paracade.retrieval.result import SearchResults
from paracade.scoring.comparison import Comparison, Match, find_signals, match_of_duplicate
from paracade.scoring.threshold import as_compared
from paracade.spam.preset import Preset
from paracade.text import DEFAULT_IGNORE, Normaliser


class Detector:
    """Tells whether texts say the same thing. Threads can share one, and it can be pickled.

    Args:
        model: "edge" (or None), which is fast; "accurate", which finds most rewordings; "multilingual",
            which reads 50 languages after `paracade download multilingual`; or a model folder.
        device: "cpu", "cuda", or "auto" for CUDA when it works.
        threads: The most threads that `score`, `deduplicate` and `search` use, or None for every core.
        ignore: What to leave out of the texts, from "links", "mentions" and "numbers".
        early_exit: Let a model's gate settle the clear pairs, without the network.
    """

    #: The score from which a pair is a duplicate. It starts as the model's own.
    threshold = Threshold()
    #: The same for `deduplicate` and `Index`, where true matches are far rarer.
    search_threshold = Threshold()

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        device: str = "auto",
        threads: int | None = None,
        ignore: Iterable[str] = DEFAULT_IGNORE,
        early_exit: bool = True,
    ) -> None:
        options = EngineOptions(model, device, threads, Normaliser(ignore).ignore, early_exit)
        #: What the rest of Paracade works with. It is no part of the public interface.
        self.engine = Engine.load(options)
        self.threshold = self.engine.scorer.manifest.threshold
        self.search_threshold = self.engine.scorer.manifest.search_threshold

    @property
    def ignore(self) -> tuple[str, ...]:
        return self.engine.normaliser.ignore

    def __reduce__(self) -> tuple[Any, ...]:
        thresholds = {"threshold": self.threshold, "search_threshold": self.search_threshold}
        return partial(type(self), **asdict(self.engine.options)), (), thresholds

    def score(
        self, texts_a: Iterable[Any], texts_b: Iterable[Any], *, topics: Iterable[Any] | None = None
    ) -> NDArray[np.float32]:
        """The probability that each text of `texts_a` says the same as the one beside it in `texts_b`.

        `topics` is for models that take a topic for each pair; the others do not read it.
        """
        a, b = as_texts(texts_a, "texts_a"), as_texts(texts_b, "texts_b")
        subjects = None if topics is None else as_texts(topics, "topics")
        for name, others in (("texts_b", b), ("topics", a if subjects is None else subjects)):
            if len(others) != len(a):
                raise InputError(f"texts_a has {len(a)} texts but {name} has {len(others)}. Pair them up.")
        self.engine.warn_without_topics(subjects)
        sizes = np.stack([string_lengths(a), string_lengths(b)])
        _warn_of_long_texts(sizes, "pairs")
        return self.engine.score(a, b, subjects)

    def compare(self, a: str | None, b: str | None, *, topic: str | None = None) -> Comparison:
        """Score one pair, and say what kind of match it is and what disguises it has."""
        raw = as_text(a, "The first text"), as_text(b, "The second text")
        if (longest := max(map(len, raw))) > MAX_CHARACTERS:
            raise InputError(
                f"A text has {longest:,} characters, and the limit is {MAX_CHARACTERS:,}. Split it up."
            )
        self.engine.warn_without_topics(topic)
        pair = self.engine.normalise_all(list(raw))
        if topic is not None:
            pair = self.engine.scorer.featurizer.with_topics(pair, [as_text(topic, "topic")])
        judges: list[str] = []
        score = float(self.engine.scorer.score_texts(pair, judges)[0])
        texts = pair[0].text, pair[1].text
        is_duplicate = score >= float(as_compared(self.threshold))
        match = match_of_duplicate(*texts) if is_duplicate else None
        signals = find_signals(raw, texts, self.engine.normaliser, self.engine.scorer)
        return Comparison(
            score, is_duplicate, match, signals, texts, judges, self.engine.scorer.featurizer.language
        )

    def deduplicate(
        self,
        texts: Any,
        *,
        columns: Iterable[Hashable] | None = None,
        keep: str | Iterable[Any] = "first",
        threshold: float | None = None,
        level: Match = "paraphrase",
        min_length: int = 0,
        groups: Iterable[Any] | None = None,
        against: Any = None,
        against_columns: Iterable[Hashable] | None = None,
        against_groups: Iterable[Any] | None = None,
        contains: bool = False,
        preset: Preset | None = None,
        signals: bool = False,
        progress: Callable[[int, int], object] | None = None,
    ) -> Deduplication:
        """Find the texts that repeat another. By default each cluster keeps its earliest.

        Args:
            columns: The columns to compare, if `texts` is a table or a list of dicts.
            keep: "first", "last" or "longest". Or a column, or a value for each text, whose highest is kept.
            against_columns: The reference set's, in the order of `columns`, if their names differ.
            signals: Fill in the result's `signals`.
            threshold: The score from which a text is a duplicate, or None for `search_threshold`.
            level: The loosest kind of match: "exact", "near_copy" or "paraphrase".
            min_length: A text with fewer characters than this, once normalised, is kept and matches nothing.
            groups: A value for each text. Only texts with equal values are compared.
            against: A reference set. The texts are then compared with it alone, not with each other.
            against_groups: As `groups`, for the reference set. Give both or neither.
            contains: Also match a text inside which a reference text stands. The result's `span` says where.
            preset: With "spam", see through padding, numbers and spacing, and keep stock phrases.
            progress: Called now and then with the distinct texts that are done, and their total.
        """
        # Imported here to keep it out of the start-up time.
        from paracade.dedup.keeping import keep_column
        from paracade.dedup.rows import Rows, deduplicate_rows, with_signals
        from paracade.dedup.run import Settings
        from paracade.records.record import as_columns, as_table, column_values, paired_columns, texts_of

        self.engine.warn_without_topics()
        threshold = self.search_threshold if threshold is None else threshold
        settings = Settings(threshold, level, min_length, contains, preset)
        names = None if columns is None else as_columns(columns, "columns")
        if names:
            texts = as_table(texts, "texts")
            if column := keep_column(keep):
                keep = column_values(texts, column, "texts")
        rows = texts_of(texts, names, "texts")
        reference_names = paired_columns(names, against_columns, "against_columns")
        reference = None if against is None else texts_of(against, reference_names, "against")
        _warn_of_long_texts(string_lengths(rows + (reference or []))[None], "rows")
        given = Rows(rows, groups, list(map(str, names or ())), keep, reference, against_groups)
        result = deduplicate_rows(self.engine, settings, given, progress)
        return with_signals(self.engine, result, given) if as_flag(signals, "signals") else result

    def search(
        self,
        queries: Any,
        corpus: Any,
        *,
        columns: Iterable[Hashable] | None = None,
        corpus_columns: Iterable[Hashable] | None = None,
        k: int = 5,
        groups: Iterable[Any] | None = None,
        corpus_groups: Iterable[Any] | None = None,
        progress: Callable[[int, int], object] | None = None,
    ) -> SearchResults:
        """Find the `k` texts of the corpus that are closest to each query, whether or not they repeat it.

        Args:
            columns: The columns to compare, if the queries and the corpus are tables or lists of dicts.
            corpus_columns: The corpus's, in the same order, if their names differ.
            groups: A value for each query, which then finds only the texts with an equal value.
            corpus_groups: The same for the corpus. Give both or neither.
            progress: Called now and then with the distinct queries that are done, and their total.
        """
        # Imported here to keep it out of the start-up time.
        from paracade.records.record import as_columns, paired_columns, texts_of
        from paracade.records.search import search_rows

        if isinstance(queries, str):
            raise InputError("queries is one string. Give a list of texts, such as [query].")
        self.engine.warn_without_topics()
        names = None if columns is None else as_columns(columns, "columns")
        own = texts_of(queries, names, "queries")
        others = texts_of(corpus, paired_columns(names, corpus_columns, "corpus_columns"), "corpus")
        _warn_of_long_texts(np.array([list(map(len, own + others))], np.int64), "rows")
        return search_rows(self.engine, own, others, as_count(k, "k", 1), groups, corpus_groups, progress)

    def save(self, folder: str | Path) -> None:
        """Write a copy of the model folder that has this detector's two thresholds."""
        model = Model.load(self.engine.options.model)
        manifest = replace(model.manifest, threshold=self.threshold, search_threshold=self.search_threshold)
        replace(model, manifest=manifest).save(folder)


def _warn_of_long_texts(sizes: NDArray[np.int64], kind: str) -> None:
    rows = np.flatnonzero((sizes > MAX_CHARACTERS).any(axis=0))
    if len(rows):
        warnings.warn(long_text_warning(len(rows), kind, int(rows[0])), stacklevel=3)
