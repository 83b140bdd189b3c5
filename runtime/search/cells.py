"""Approximate search, for sets too large for the exact one: an inverted file over k-means cells."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from paracade.featurizer_ext import kernels
from paracade.search.centres import fit_centres
from paracade.search.neighbours import NO_FLOOR, Mapper, Neighbours
from paracade.search.vectors import LENGTH
from paracade.text.analysed import Positions

#: A text is filed in so many of its nearest cells. That finds more than searching as many more cells would.
HOMES = 3
#: The centres are fitted to this share of the texts, within these bounds for each cell.
_SAMPLE_SHARE = 0.2
_LEAST_SAMPLE, _MOST_SAMPLE = 16, 48
_CELLS_PER_ROOT = 4
_ITERATIONS = 3
_FEWEST_PROBES, _MOST_PROBES = 6, 16
_QUERIES = 1024
# k-means cannot split a flood of texts with one vector, so a cell takes only so many that lie on its centre.
_ON_CENTRE = 0.98 * LENGTH**2
_MOST_ON_CENTRE = 256
# A flood that k-means can split takes many cells, in which its first texts would not meet. So each run of so
# many rows is a cell too, and a query searches the last two that it can see.
_RUN = 256


class Probes(NamedTuple):
    """The cells that each vector searches."""

    #: [vectors, cells of each], the nearest first. -1 stands for none.
    cells: NDArray[np.int32]
    is_on_centre: NDArray[np.bool_]

    @classmethod
    def of(cls, vectors: NDArray[np.int8], centres: NDArray[np.int8], count: int, each: Mapper = map) -> Self:
        count = min(count, len(centres))
        probes = cls(np.empty((len(vectors), count), np.int32), np.empty(len(vectors), bool))
        labels = np.zeros(len(centres), np.int32)

        def fill(batch: slice) -> None:
            starts = np.zeros(len(vectors[batch]), np.int64)
            ends = starts + len(centres)
            cells, dots = kernels.nearest(vectors[batch], centres, starts, ends, labels, 0, count, NO_FLOOR)
            probes.cells[batch] = cells
            probes.is_on_centre[batch] = dots[:, 0] >= _ON_CENTRE

        list(each(fill, _batches(len(vectors), _QUERIES)))
        return probes


class Cells:
    """Those of some vectors that can be found, filed by cell. Rows are positions among all of the vectors."""

    def __init__(
        self,
        vectors: NDArray[np.int8],
        probes: Probes,
        is_target: NDArray[np.bool_] | None = None,
        groups: Positions | None = None,
    ) -> None:
        homes = probes.cells[:, :HOMES].copy()
        if is_target is not None:
            homes[~is_target] = -1
        central = np.flatnonzero(probes.is_on_centre & (homes.max(axis=1) >= 0))
        # Where groups share the cells, the flood of one must not keep the others out.
        floods = homes[central, 0] + (0 if groups is None else groups[central] << 32)
        order = floods.argsort(kind="stable")
        ranks = np.arange(len(order)) - floods[order].searchsorted(floods[order])
        homes[central[order[ranks >= _MOST_ON_CENTRE]]] = -1
        self._vectors = vectors
        self._runs = len(vectors) // _RUN + 1
        runs = np.arange(len(vectors)) // _RUN
        self._members = self._filed(homes, runs if is_target is None else np.where(is_target, runs, -1))

    def nearest(
        self,
        cells: NDArray[np.int32],
        starts: Positions,
        ends: Positions,
        each: Mapper,
        shares: int,
        queries: NDArray[np.int8],
        count: int,
        floor: int,
    ) -> Neighbours:
        """Each query sees, in its cells, the rows from its start to before its end.

        The queries are divided into so many `shares`, each of which reads all its cells. So few are best.
        """

        def search(batch: slice) -> tuple[Positions, NDArray[np.int16]]:
            run = np.minimum(ends[batch] // _RUN, self._runs - 1)
            visitors = queries[batch], self._filed(cells[batch], run, run - 1)
            members = self._vectors, self._members
            return kernels.nearest_in_cells(*visitors, *members, starts[batch], ends[batch], count, floor)

        return Neighbours.stack(each(search, _batches(len(queries), len(queries) // shares + 1)))

    def _filed(self, cells: NDArray[np.int32], *runs: Positions) -> kernels.Filing:
        """The runs have the first numbers."""
        after_runs = np.where(cells < 0, cells, cells + self._runs)
        return kernels.Filing(np.column_stack([*(run.astype(np.int32) for run in runs), after_runs]))


def probe_count(texts: int) -> int:
    """How many of its nearest cells a text searches: 6 among 100,000 texts, and 12 among a million."""
    return min(max(round(12 * math.pow(texts / 1e6, 0.3)), _FEWEST_PROBES), _MOST_PROBES)


def cell_count(texts: int) -> int:
    return math.ceil(_CELLS_PER_ROOT * math.sqrt(texts))


def sample_size(texts: int) -> int:
    cells = cell_count(texts)
    return min(max(round(_SAMPLE_SHARE * texts), _LEAST_SAMPLE * cells), _MOST_SAMPLE * cells)


def centres_for(vectors: NDArray[np.int8], each: Mapper) -> NDArray[np.int8]:
    sample = np.random.default_rng(0).permutation(len(vectors))[: sample_size(len(vectors))]
    return fit_centres(vectors[sample], cell_count(len(vectors)), _ITERATIONS, each)


def _batches(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count or 1, size)]
