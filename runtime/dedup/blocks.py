"""Takes the texts a block at a time, and searches each group in the way that is fastest for its size."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from paracade.analysed import Positions
from paracade.dedup.joining import Best, Joiner, best_neighbours
from paracade.dedup.pool import Pool

if TYPE_CHECKING:
    from paracade.search.cells import Cells

_BLOCK = 4096
# Cells take this many texts of a cluster, so that a flood of near copies does not fill one.
_MEMBERS = 32
#: Exact search is the faster while it takes fewer dot products than this for each text.
EXACT_PRODUCTS = 20_000


def within(pool: Pool, groups: Positions, threshold: float) -> Iterator[tuple[Positions, Best]]:
    """`groups` is sorted. A text is kept unless its best score reaches the threshold."""
    (starts, ends), joiner = _ranges(groups, groups), Joiner(pool, threshold)
    sizes = Counter[int]()
    for run, is_large in _runs(groups, (ends - starts) / 2 > EXACT_PRODUCTS):
        cells = _cells(pool, run) if is_large else None
        for block in _blocks(run):
            if cells is None:
                yield block, joiner.join(block, pool.search(block, starts[block], block))
                continue
            inner = pool.search(block, np.full_like(block, block[0]), block)
            yield block, joiner.join(block, cells.search(pool.vectors[block]).merge(inner))
            early = block[_count_members(joiner.representatives[block[0] : block[-1] + 1], sizes) <= _MEMBERS]
            cells.add(pool.vectors[early], early)


def _count_members(representatives: list[int], sizes: Counter[int]) -> NDArray[np.int64]:
    """Each text's place in its cluster, counted from 1."""
    places = []
    for representative in representatives:
        sizes[representative] += 1
        places.append(sizes[representative])
    return np.array(places)


def against(pool: Pool, reference_groups: Positions, groups: Positions) -> Iterator[tuple[Positions, Best]]:
    """The pool holds the reference texts and then the queries, which are counted from 0. Both are sorted."""
    starts, ends = _ranges(reference_groups, groups)
    rows, queries = ends - starts, np.diff(_ranges(groups, groups), axis=0)[0]
    # Cells cost about as much for a reference text as exact search does with 2,000 queries.
    for run, is_large in _runs(groups, rows * queries > EXACT_PRODUCTS * (queries + rows / 10)):
        cells = None
        if is_large:
            reference = np.arange(starts[run[0]], ends[run[0]])
            cells = _cells(pool, reference)
            for block in _blocks(reference):
                cells.add(pool.vectors[block], block)
        for block in _blocks(run):
            at = block + len(reference_groups)
            found = cells.search(pool.vectors[at]) if cells else pool.search(at, starts[block], ends[block])
            yield block, best_neighbours(pool, at, found)


def _ranges(sorted_groups: Positions, groups: Positions) -> tuple[Positions, Positions]:
    return np.searchsorted(sorted_groups, groups), np.searchsorted(sorted_groups, groups, side="right")


def _runs(groups: Positions, is_large: NDArray[np.bool_]) -> Iterator[tuple[Positions, bool]]:
    """Each large group alone, and the small ones between them together."""
    cuts = np.flatnonzero(np.diff(np.where(is_large, groups, -1), prepend=-2, append=-2)).tolist()
    return ((np.arange(start, end), bool(is_large[start])) for start, end in pairwise(cuts))


def _blocks(run: Positions) -> Iterator[Positions]:
    return (run[start : start + _BLOCK] for start in range(0, len(run), _BLOCK))


def _cells(pool: Pool, rows: Positions) -> "Cells":
    # Imported here because faiss takes a while to load, and most runs do not need it.
    from paracade.search.cells import Cells

    return Cells(pool.vectors[rows[0] : rows[-1] + 1], pool.floor, pool.threads)
