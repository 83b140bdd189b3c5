"""Approximate search, for sets too large for the exact one: faiss's inverted file over k-means cells."""

import math
from concurrent.futures import Executor
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from paracade.analysed import Positions
from paracade.search.neighbours import CANDIDATES, Neighbours

_CELLS_PER_ROOT = 2
_PROBES = 10
_SAMPLE_PER_CELL = 32
_ITERATIONS = 5
_QUERIES = 256


class Cells:
    """It starts empty, with cells that fit `sample`.

    Each batch runs on one of the pool's threads, never on faiss's own OpenMP threads. So results do not
    depend on the thread count, and the caller's own settings for faiss are left alone.
    """

    def __init__(self, sample: NDArray[np.int8], floor: int, pool: Executor) -> None:
        self._floor, self._pool = floor, pool
        self._index = pool.submit(_trained, sample).result()

    def add(self, vectors: NDArray[np.int8], rows: Positions) -> None:
        def add() -> None:
            faiss.omp_set_num_threads(1)
            self._index.add_with_ids(vectors.astype(np.float32), rows)

        self._pool.submit(add).result()

    def search(self, queries: NDArray[np.int8]) -> Neighbours:
        batches = (queries[start : start + _QUERIES] for start in range(0, len(queries), _QUERIES))
        return Neighbours.stack(self._pool.map(self._search, batches))

    def _search(self, queries: NDArray[np.int8]) -> Neighbours:
        faiss.omp_set_num_threads(1)
        dots, rows = self._index.search(queries.astype(np.float32), CANDIDATES)
        rows[dots <= self._floor] = -1
        dots = np.maximum(dots, self._floor).astype(np.int16)
        order = np.lexsort((rows, -dots))
        return Neighbours(np.take_along_axis(rows, order, 1), np.take_along_axis(dots, order, 1))


def _trained(vectors: NDArray[np.int8]) -> Any:
    faiss.omp_set_num_threads(1)
    count, width = math.ceil(_CELLS_PER_ROOT * len(vectors) ** 0.5), vectors.shape[1]
    index = faiss.IndexIVFScalarQuantizer(
        faiss.IndexFlatIP(width),
        width,
        count,
        faiss.ScalarQuantizer.QT_8bit_direct_signed,
        faiss.METRIC_INNER_PRODUCT,
        False,  # It stores the vectors as they are, not their offsets from a centre.
    )
    index.cp.niter, index.cp.spherical, index.cp.min_points_per_centroid = _ITERATIONS, True, 1
    index.nprobe = _PROBES
    sample = np.random.default_rng(0).permutation(len(vectors))[: _SAMPLE_PER_CELL * count]
    index.train(vectors[sample].astype(np.float32))
    return index
