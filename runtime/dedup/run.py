"""From rows to distinct texts, through the search, and back to rows."""

from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeAlias, get_args

import numpy as np

from paracade.dedup.containing import with_contained
from paracade.dedup.copies import Distinct, Key, distinct, number_groups
from paracade.dedup.joining import Best
from paracade.dedup.passes import Passes
from paracade.dedup.pool import Pool, vectorise
from paracade.dedup.result import Deduplication, kinds_of_match
from paracade.engine import Engine
from paracade.errors import InputError
from paracade.inputs import as_count, as_flag, as_threshold
from paracade.scoring.comparison import Match
from paracade.scoring.threshold import reaches
from paracade.search.effort import Effort, effort_for
from paracade.search.screen import are_near_copies
from paracade.spam.preset import Preset, as_preset

ProgressCallback: TypeAlias = Callable[[int, int], object]


@dataclass(frozen=True)
class Settings:
    """The options of a deduplication, checked."""

    threshold: float
    level: Match
    min_length: int
    #: Also match a row inside which a reference text stands.
    contains: bool = False
    preset: Preset | None = None

    def __post_init__(self) -> None:
        as_threshold(self.threshold)
        as_count(self.min_length, "min_length")
        as_flag(self.contains, "contains")
        if as_preset(self.preset) and self.level == "exact":
            raise InputError("The preset finds copies that are not exact. Leave out the preset or the level.")
        if self.level not in get_args(Match):
            raise InputError(
                f"There is no level {self.level!r}. Choose from {', '.join(map(repr, get_args(Match)))}."
            )


def deduplicate(
    engine: Engine,
    settings: Settings,
    texts: list[str],
    groups: Any,
    reference: list[str] | None,
    reference_groups: Any,
    progress: ProgressCallback | None,
) -> Deduplication:
    if settings.contains and reference is None:
        raise InputError("contains needs a reference set. Give the texts to look for as against.")
    numbers: dict[Hashable, int] = {}
    cased = settings.level != "exact"

    def items(rows: list[str], values: Any, name: str) -> Distinct:
        numbered = number_groups(values, name, len(rows), numbers)
        return distinct(rows, numbered, engine.normalise_rows, settings.min_length, cased)

    own = items(texts, groups, "groups")
    others = own if reference is None else items(reference, reference_groups, "against_groups")
    result = settle(engine, settings, own, others, progress)
    return with_contained(engine, result, texts, own, others, settings.level) if settings.contains else result


def settle(
    engine: Engine,
    settings: Settings,
    own: Distinct,
    others: Distinct,
    progress: ProgressCallback | None = None,
    effort: Effort | None = None,
) -> Deduplication:
    """`others` is `own`, or the reference set. By default the effort suits the number of texts."""
    # The last entry stands for the rows that have no item.
    best = Best.none(len(own) + 1)
    if others is not own:
        find_exact_references(own, others, best)
    if settings.level != "exact":
        _search(engine, settings, own, others, best, progress, effort)
    return by_row(own, others, best, float(settings.threshold))


def find_exact_references(own: Distinct, reference: Distinct, best: Best) -> None:
    first: dict[Key, int] = {}
    for item, key in enumerate(reference.keys()):
        first.setdefault(key, item)
    for item, key in enumerate(own.keys()):
        if key in first:
            best.rows[item], best.scores[item] = first[key], 1


def _search(
    engine: Engine,
    settings: Settings,
    own: Distinct,
    others: Distinct,
    best: Best,
    progress: ProgressCallback | None,
    effort: Effort | None,
) -> None:
    """Fill in `best` for the items that have no exact match yet."""
    queries = own.searchable()
    targets = queries if others is own else others.searchable()
    queries = queries[best.rows[queries] < 0]
    if not len(queries) or not len(targets):
        return
    texts = own.texts.take(queries)
    if others is not own:
        texts = others.texts.take(targets) + texts
    effort = effort or effort_for(len(queries))
    # The threads live for one call, so an idle detector has none and is safe to fork.
    with ThreadPoolExecutor(engine.threads, "paracade") as threads:
        vectors = vectorise(texts, engine.search, threads)
        near_only = settings.level == "near_copy"
        threshold = settings.threshold if effort.estimates_misses else None
        pool = Pool(texts, vectors, engine.search, effort, near_only, threads, engine.threads, threshold)
        run = Passes(pool, settings.threshold, progress)
        if others is own:
            found = run.within(own.groups[queries])
        else:
            found = run.against(others.groups[targets], own.groups[queries])
    best.rows[queries] = np.where(found.rows < 0, -1, targets[found.rows])
    best.scores[queries] = found.scores


def by_row(own: Distinct, others: Distinct, best: Best, threshold: float) -> Deduplication:
    """An exact copy goes wherever its first occurrence went."""
    rows = np.arange(len(own.items))
    partners = np.append(others.first_rows, -1)[best.rows[own.items]]
    scores = best.scores[own.items]
    if others is own:
        firsts = np.append(own.first_rows, -1)[own.items]
        copies = ~reaches(scores, threshold) & (own.items >= 0) & (firsts != rows)
        partners[copies], scores[copies] = firsts[copies], 1
    matched = reaches(scores, threshold)
    near = np.zeros(len(best.rows), bool)
    loose = np.flatnonzero(reaches(best.scores, threshold) & (best.scores < 1))
    left, right = own.texts.take(loose), others.texts.take(best.rows[loose])
    near[loose] = are_near_copies(left.strings, right.strings)
    return Deduplication(
        keep=~matched,
        representative=np.where(matched, partners, rows) if others is own else rows,
        reference=np.where(matched & (others is not own), partners, -1),
        score=np.where(matched, scores, np.nan),
        match=kinds_of_match(matched, scores, near[own.items]),
        nearest=np.where(matched, -1, partners),
        nearest_score=np.where(matched | (scores < 0), np.nan, scores),
        threshold=threshold,
    )
