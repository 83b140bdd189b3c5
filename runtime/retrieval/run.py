"""From rows to distinct texts, through the ranking, and back to rows."""

from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paracade.dedup import blocks
from paracade.dedup.copies import Distinct, distinct, number_groups
from paracade.dedup.pool import Pool, vectorise
from paracade.dedup.run import ProgressCallback
from paracade.engine import Engine
from paracade.errors import InputError
from paracade.inputs import MAX_CHARACTERS
from paracade.retrieval.result import SearchResults
from paracade.search.effort import effort_for
from paracade.search.neighbours import Neighbours
from paracade.search.postings import Postings
from paracade.search.ranking import Corpus, Ranked, RankQueries, rank
from paracade.search.search import FindNearest
from paracade.search.terms import Terms, ranges, word_terms
from paracade.text import Normalised
from paracade.text.analysed import Positions
from paracade.text.rows import TextRows


def search(
    engine: Engine,
    queries: list[str],
    corpus: list[str],
    k: int,
    groups: Any = None,
    corpus_groups: Any = None,
    progress: ProgressCallback | None = None,
) -> SearchResults:
    if (groups is None) != (corpus_groups is None):
        raise InputError("To search within groups, give both groups and corpus_groups.")
    numbers: dict[Hashable, int] = {}

    def items(rows: list[str], values: Any, name: str) -> Distinct:
        numbered = number_groups(values, name, len(rows), numbers)
        return distinct(rows, numbered, engine.normalise_rows, min_length=0, cased=True)

    own = items(queries, groups, "groups")
    others = items(corpus, corpus_groups, "corpus_groups")
    # The last row stands for the blank queries.
    best = Ranked.none(len(own) + 1, k)
    if len(own) and len(others):
        _rank_items(engine, own, others, best, progress)
    rows, relevance, scores = _with_copies(best, others)
    return SearchResults(rows[own.items], relevance[own.items], scores[own.items])


def _rank_items(
    engine: Engine, own: Distinct, others: Distinct, best: Ranked, progress: ProgressCallback | None
) -> None:
    """Fill in `best`, with items for rows."""
    texts = others.texts + own.texts
    starts = others.groups.searchsorted(own.groups)
    ends = others.groups.searchsorted(own.groups, side="right")
    # The threads live for one call, so an idle detector has none and is safe to fork.
    with ThreadPoolExecutor(engine.threads, "paracade") as threads:
        indexing = threads.submit(lambda: Postings(_terms(others)))
        vectors = vectorise(TextRows.of(map(_within_limit, texts)), engine.search, threads)
        pool = Pool(texts, vectors, engine.search, effort_for(len(own)), False, threads, engine.threads)
        terms = _terms(own)
        for rows, nearest in blocks.nearest_against(pool, others.groups, own.groups):
            block = rows - len(others)
            seen = starts[block], ends[block]
            wanted = list(texts.take(rows))
            queries = RankQueries(wanted, vectors.directions[rows], terms.take(block), seen[1] - seen[0])
            corpus = Corpus(
                texts.__getitem__,
                vectors.directions.__getitem__,
                indexing.result(),
                partial(_enough_neighbours, pool, nearest, *seen),
                partial(_are_between, *seen),
            )
            ranked = rank(engine.search, queries, corpus, best.rows.shape[1], pool.score_in_batches)
            places = block, slice(ranked.rows.shape[1])
            best.rows[places], best.relevance[places], best.scores[places] = ranked
            if progress:
                progress(int(block[-1]) + 1, len(own))


def _terms(items: Distinct) -> Terms:
    return word_terms(list(items.texts.strings), items.groups)


def _within_limit(text: Normalised) -> Normalised:
    return Normalised(text.text[:MAX_CHARACTERS]) if text.literal else text


def _are_between(starts: Positions, ends: Positions, query: int, rows: Positions) -> NDArray[np.bool_]:
    between: NDArray[np.bool_] = (starts[query] <= rows) & (rows < ends[query])
    return between


def _enough_neighbours(
    pool: Pool,
    nearest: FindNearest,
    starts: Positions,
    ends: Positions,
    queries: NDArray[np.int8],
    count: int,
    floor: int,
) -> Neighbours:
    """Where the cells of an approximate search held too few texts, the search is made again exactly."""
    found = nearest(queries, count, floor)
    is_short = (found.rows >= 0).sum(axis=1) < np.minimum(ends - starts, count)
    if is_short.any():
        exact = pool.between(starts[is_short], ends[is_short])
        found.rows[is_short], found.dots[is_short] = exact(queries[is_short], count, floor)
    return found


def _with_copies(best: Ranked, corpus: Distinct) -> Ranked:
    """Each item gives way to all its rows, in their order, for as many as fit."""
    count, k = best.rows.shape
    rows_by_item = corpus.items.argsort(kind="stable")
    firsts = corpus.items[rows_by_item].searchsorted(np.arange(len(corpus) + 1))
    copies = np.append(np.diff(firsts), 0)[best.rows]
    columns = np.minimum(copies.cumsum(axis=1), k)
    fitting = np.diff(columns, axis=1, prepend=0).ravel()
    filled = np.arange(k) < columns[:, -1:]
    result = Ranked.none(count, k)
    result.rows[filled] = rows_by_item[ranges(firsts[best.rows.ravel()], fitting)]
    result.relevance[filled] = best.relevance.ravel().repeat(fitting)
    result.scores[filled] = best.scores.ravel().repeat(fitting)
    return result
