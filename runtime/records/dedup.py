"""Deduplicates records, with the copies, the search and the joining that texts have."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paracade.dedup.copies import Distinct, distinct, number_groups
from paracade.dedup.joining import Best, Joiner, best_candidates
from paracade.dedup.result import Deduplication
from paracade.dedup.run import ProgressCallback, Settings, by_row, find_exact_references
from paracade.engine import Engine
from paracade.errors import InputError
from paracade.records.neighbours import neighbours
from paracade.records.scorer import RecordScorer, normalise_records
from paracade.scoring.threshold import reaches
from paracade.search.candidates import Candidates
from paracade.search.effort import effort_for
from paracade.search.screen import are_near_copies_among
from paracade.text.analysed import Positions
from paracade.text.rows import TextRows

_BLOCK = 4096


@dataclass(frozen=True)
class _RecordPool:
    """The reference records of a run, if it has any, and then its own."""

    texts: TextRows
    scorer: RecordScorer
    near_only: bool

    def score(self, left: Positions, right: Positions) -> NDArray[np.float32]:
        scores = self.scorer.score(left, right, prune=True)
        if self.near_only and len(scores):
            scores[~are_near_copies_among(self.texts.strings, left, right)] = -1
        return scores


def deduplicate_records(
    engine: Engine,
    settings: Settings,
    columns: Sequence[str],
    records: list[str],
    groups: Any,
    reference: list[str] | None,
    reference_groups: Any,
    progress: ProgressCallback | None,
) -> Deduplication:
    if settings.contains:
        raise InputError("contains looks inside one text. Name a single column.")
    numbers: dict[Hashable, int] = {}

    def items(rows: list[str], values: Any, name: str) -> Distinct:
        numbered = number_groups(values, name, len(rows), numbers)
        return distinct(rows, numbered, partial(normalise_records, engine), settings.min_length, False)

    own = items(records, groups, "groups")
    others = own if reference is None else items(reference, reference_groups, "against_groups")
    best = Best.none(len(own) + 1)
    field_scores = np.full((len(columns), len(own) + 1), np.nan, np.float32)
    if len(own) and len(others):
        known = [] if reference is None else [reference[row] for row in others.first_rows.tolist()]
        different = known + [records[row] for row in own.first_rows.tolist()]
        scorer = RecordScorer(engine, different, uses_model=settings.level == "paraphrase")
        if settings.level != "exact":
            _search(engine, settings, scorer, own, others, best, progress)
        if others is not own:
            find_exact_references(own, others, best)
        # The copies of a kept record are compared with that record itself.
        positions = len(known) + np.arange(len(own))
        is_matched = reaches(best.scores[:-1], settings.threshold)
        field_scores[:, :-1] = scorer.similarities(positions, np.where(is_matched, best.rows[:-1], positions))
    result = by_row(own, others, best, float(settings.threshold))
    by_column = np.where(result.keep, np.float32("nan"), field_scores[:, own.items])
    return replace(result, field_scores=dict(zip(columns, by_column, strict=True)))


def _search(
    engine: Engine,
    settings: Settings,
    scorer: RecordScorer,
    own: Distinct,
    others: Distinct,
    best: Best,
    progress: ProgressCallback | None,
) -> None:
    first = 0 if others is own else len(others)
    texts = others.texts + own.texts if first else own.texts
    groups = np.concatenate([others.groups[:first], own.groups])
    leading = [scorer.lead.values[value].text for value in scorer.lead.ids.tolist()]
    views = list(texts.strings), leading
    rows = np.hstack([neighbours(engine, view, groups, first or None) for view in views])
    pool = _RecordPool(texts, scorer, settings.level == "near_copy")
    choose = Joiner(pool, settings.threshold).join if others is own else partial(best_candidates, pool)
    for start in range(first, len(texts), _BLOCK):
        block = np.arange(start, min(start + _BLOCK, len(texts)))
        # The smallest set's effort scores every candidate.
        found = Candidates(rows[block], np.where(rows[block] < 0, np.nan, 1), effort_for(1))
        best.rows[block - first], best.scores[block - first] = choose(block, found)
        if progress:
            progress(int(block[-1]) - first + 1, len(own))
