"""Takes the texts a block at a time, and searches each group in the way that is fastest for its size."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from paracade.dedup.pool import Pool
from paracade.search.candidates import Candidates
from paracade.search.cells import HOMES, Cells, Probes, centres_for, probe_count
from paracade.search.neighbours import Neighbours
from paracade.search.search import FindNearest
from paracade.text.analysed import Positions

Blocks: TypeAlias = Generator[tuple[Positions, Candidates], None, None]
_BLOCK = 4096
_BLOCKS_IN_CELLS = 6
_LARGEST_BLOCK = 65_536
#: Exact search is used while it takes fewer dot products than this for each text.
EXACT_PRODUCTS = 20_000


class Earlier:
    """The search of a pool's texts among the earlier ones of their groups, which can be made many times."""

    def __init__(self, pool: Pool, groups: Positions) -> None:
        """`groups` is sorted."""
        self._pool = pool
        self._starts, ends = _ranges(groups, groups)
        self._runs = list(_runs(groups, (ends - self._starts) / 2 > EXACT_PRODUCTS))
        #: By the first row of each large group.
        self._probes: dict[int, Probes] = {}

    def nearest(
        self, is_query: NDArray[np.bool_], is_target: NDArray[np.bool_]
    ) -> Iterator[tuple[Positions, FindNearest]]:
        labels = (~is_target).astype(np.int32)
        for run, is_large in self._runs:
            queries = run.start + np.flatnonzero(is_query[run])
            if is_large and len(queries):
                yield from self._in_cells(run, queries, is_target[run])
            else:
                for block in _blocks(queries):
                    yield block, self._pool.between(self._starts[block], block, labels)

    def _in_cells(
        self, run: slice, queries: Positions, is_target: NDArray[np.bool_]
    ) -> Iterator[tuple[Positions, FindNearest]]:
        vectors = self._pool.vectors.directions[run]
        each = self._pool.threads.map
        if run.start not in self._probes:
            self._probes[run.start] = Probes.of(
                vectors, centres_for(vectors, each), probe_count(len(vectors)), each
            )
        probes = self._probes[run.start]
        cells = Cells(vectors, probes, is_target)
        for block in _blocks(queries, len(vectors)):
            own = block - run.start
            nearest = partial(
                cells.nearest, probes.cells[own], np.zeros_like(own), own, each, self._pool.shares
            )
            yield block, partial(_from_row, run.start, nearest)


def within(pool: Pool, groups: Positions) -> Blocks:
    """Each text's candidates among the earlier ones. `groups` is sorted."""
    every = np.ones(len(groups), bool)
    return screened(pool, Earlier(pool, groups).nearest(every, every))


def against(pool: Pool, reference_groups: Positions, groups: Positions) -> Blocks:
    """Each query's candidates among the reference texts."""
    return screened(pool, nearest_against(pool, reference_groups, groups))


def screened(pool: Pool, searches: Iterator[tuple[Positions, FindNearest]]) -> Blocks:
    for rows, nearest in searches:
        yield rows, pool.candidates(rows, nearest)


def nearest_against(
    pool: Pool, reference_groups: Positions, groups: Positions
) -> Iterator[tuple[Positions, FindNearest]]:
    """The pool holds the reference texts and then the queries. Both are sorted by group."""
    starts, ends = _ranges(reference_groups, groups)
    targets = ends - starts
    queries = np.diff(_ranges(groups, groups), axis=0)[0]
    # Cells cost about as much for a reference text as exact search does with 2,000 queries.
    for run, is_large in _runs(groups, targets * queries > EXACT_PRODUCTS * (queries + targets / 10)):
        in_cells = _among_reference(pool, starts[run.start], ends[run.start]) if is_large else None
        for block in _blocks(np.arange(run.start, run.stop), targets[run.start] // 4 if is_large else 0):
            yield block + len(reference_groups), in_cells or pool.between(starts[block], ends[block])


def one_ahead(blocks: Blocks) -> Blocks:
    """Search the next block while the caller works on this one, so that neither leaves a core idle."""
    with ThreadPoolExecutor(1, "paracade") as thread:
        coming = thread.submit(next, blocks, None)
        while block := coming.result():
            coming = thread.submit(next, blocks, None)
            yield block


def _among_reference(pool: Pool, start: int, end: int) -> FindNearest:
    vectors = pool.vectors.directions[start:end]
    each = pool.threads.map
    centres = centres_for(vectors, each)
    cells = Cells(vectors, Probes.of(vectors, centres, HOMES, each))

    def nearest(queries: NDArray[np.int8], count: int, floor: int) -> Neighbours:
        probes = Probes.of(queries, centres, probe_count(len(vectors)), each)
        starts = np.zeros(len(queries), np.int64)
        seen = probes.cells, starts, starts + len(vectors)
        return cells.nearest(*seen, each, pool.shares, queries, count, floor)

    return partial(_from_row, start, nearest)


def _from_row(
    first: int, nearest: FindNearest, queries: NDArray[np.int8], count: int, floor: int
) -> Neighbours:
    """For a search that counts its rows from the pool's row `first`."""
    rows, dots = nearest(queries, count, floor)
    return Neighbours(np.where(rows < 0, -1, rows + first), dots)


def _ranges(sorted_groups: Positions, groups: Positions) -> tuple[Positions, Positions]:
    return np.searchsorted(sorted_groups, groups), np.searchsorted(sorted_groups, groups, side="right")


def _runs(groups: Positions, is_large: NDArray[np.bool_]) -> Iterator[tuple[slice, bool]]:
    """Each large group alone, and the small ones between them together."""
    cuts = np.flatnonzero(np.diff(np.where(is_large, groups, -1), prepend=-2, append=-2)).tolist()
    return ((slice(start, end), bool(is_large[start])) for start, end in pairwise(cuts))


def _blocks(rows: Positions, in_cells: int = 0) -> Iterator[Positions]:
    """A search reads every cell once for each block, so many texts in cells call for larger blocks."""
    size = min(max(_BLOCK, in_cells // _BLOCKS_IN_CELLS), _LARGEST_BLOCK)
    return (rows[start : start + size] for start in range(0, len(rows), size))
