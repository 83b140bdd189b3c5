"""Each query's nearest rows, and the exact search for them."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from paracade.featurizer_ext import kernels
from paracade.text.analysed import Positions

#: `map`, or an executor's.
Mapper: TypeAlias = Callable[..., Iterable[Any]]
#: Every dot product is above this.
NO_FLOOR = -(2**15)
_BATCH = 512


class Neighbours(NamedTuple):
    """Rows and their dot products, [queries, count]: the nearest first, and the lower row among equals."""

    #: -1 in the places left over.
    rows: Positions
    dots: NDArray[np.int16]

    @classmethod
    def stack(cls, parts: Iterable[tuple[Positions, NDArray[np.int16]]]) -> Self:
        """The neighbours of one run of queries after another."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def nearest_in_batches(
    queries: NDArray[np.int8],
    targets: NDArray[np.int8],
    starts: Positions,
    ends: Positions,
    count: int,
    floor: int,
    each: Mapper,
    labels: NDArray[np.int32] | None = None,
) -> Neighbours:
    """Each query sees the targets from its start to before its end, but for those whose label is not 0."""
    labels = np.zeros(len(targets), np.int32) if labels is None else labels

    def search(first: int) -> tuple[Positions, NDArray[np.int16]]:
        batch = slice(first, first + _BATCH)
        return kernels.nearest(queries[batch], targets, starts[batch], ends[batch], labels, 0, count, floor)

    return Neighbours.stack(each(search, range(0, len(queries) or 1, _BATCH)))
