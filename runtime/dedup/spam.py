"""Applies the preset `spam` to the model's result: it frees some duplicates, and finds padded copies."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paracade.dedup.copies import number_groups
from paracade.dedup.result import Deduplication
from paracade.dedup.run import ProgressCallback, Settings
from paracade.engine import Engine
from paracade.inputs import one_for_each
from paracade.scoring.threshold import reaches
from paracade.search.postings import Postings
from paracade.spam.preset import CANDIDATES, MOST_HOLDERS, Suspect, filed_terms, likeliest
from paracade.text.analysed import Positions


def with_spam_preset(
    run: Callable[..., Deduplication],
    engine: Engine,
    settings: Settings,
    texts: list[str],
    groups: Any,
    reference: list[str] | None,
    reference_groups: Any,
    progress: ProgressCallback | None,
) -> Deduplication:
    """`run` is the deduplication of texts or of records. The preset reads a record as its cells joined."""
    # Both passes read the groups, which may be iterators.
    if groups is not None:
        groups = one_for_each(groups, "groups", len(texts))
    if reference is not None and reference_groups is not None:
        reference_groups = one_for_each(reference_groups, "against_groups", len(reference))
    result = run(texts, groups, reference, reference_groups, progress)
    numbers: dict[Hashable, int] = {}

    def rows(some: list[str], values: Any) -> _Texts:
        return _Texts(engine, some, number_groups(values, "groups", len(some), numbers), settings.min_length)

    own = rows(texts, groups)
    _SecondPass(engine, own, own if reference is None else rows(reference, reference_groups)).amend(result)
    return result


class _Texts:
    """The rows of the input or of the reference set."""

    def __init__(self, engine: Engine, texts: list[str], groups: Positions, min_length: int) -> None:
        self.raw = list(map(str, texts))
        self.normalised = [text.text for text in engine.normalise_all(self.raw)]
        self.groups: list[int] = groups.tolist()
        self.can_match = np.array([len(text) >= max(min_length, 1) for text in self.normalised], bool)

    def first_copies(self) -> Positions:
        """The first row of each distinct text of each group, if it can match."""
        firsts: dict[tuple[int, str], int] = {}
        for row in np.flatnonzero(self.can_match).tolist():
            firsts.setdefault((self.groups[row], self.normalised[row]), row)
        return np.fromiter(firsts.values(), np.int64)


class _SecondPass:
    """Changes the arrays of a result. `others` is `own`, or the reference set."""

    def __init__(self, engine: Engine, own: _Texts, others: _Texts) -> None:
        self._engine = engine
        self._own = own
        self._others = others
        self._is_within = others is own
        # Of a term's many holders, a table gives the last, and here those must be the earliest.
        self._filed = others.first_copies()[::-1]
        texts = [others.normalised[row] for row in self._filed.tolist()]
        self._table = Postings(filed_terms(texts, np.array(others.groups, np.int64)[self._filed]))

    def amend(self, result: Deduplication) -> None:
        """Rows are taken in order, so each is compared with rows whose own fate is settled."""
        partners = result.representative if self._is_within else result.reference
        for row in np.flatnonzero(self._own.can_match).tolist():
            suspect = Suspect(self._engine, self._own.raw[row], self._own.normalised[row])
            if not result.keep[row]:
                # No row matches through another.
                is_orphan = self._is_within and not result.keep[partners[row]]
                if not is_orphan and not suspect.rules_out(self._others.normalised[partners[row]]):
                    continue
                _free(result, row)
                partners[row] = row if self._is_within else -1
            candidates = self._candidates(suspect, row, result.keep)
            scores = [suspect.score(self._others.normalised[other]) for other in candidates]
            if scores and reaches(max(scores), result.threshold):
                _join(result, row, max(scores))
                partners[row] = candidates[int(np.argmax(scores))]

    def _candidates(self, suspect: Suspect, row: int, keep: NDArray[np.bool_]) -> list[int]:
        group = self._own.groups[row]
        keys = suspect.keys(group)
        likely = self._filed[likeliest(self._table.holders(keys, MOST_HOLDERS), len(keys))].tolist()
        # Groups can share a term by chance.
        likely = [other for other in likely if self._others.groups[other] == group]
        if self._is_within:
            likely = [other for other in likely if other < row and keep[other]]
        return sorted(likely[:CANDIDATES])


def _free(result: Deduplication, row: int) -> None:
    result.keep[row] = True
    result.match[row] = None
    for scores in (result.score, *(result.field_scores or {}).values()):
        scores[row] = np.nan
    if result.span is not None:
        result.span[row] = -1


def _join(result: Deduplication, row: int, score: float) -> None:
    result.keep[row] = False
    result.score[row] = score
    result.match[row] = "exact" if score == 1 else "near_copy"
    result.nearest[row] = -1
    result.nearest_score[row] = np.nan
