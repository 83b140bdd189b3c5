"""Divides the search vectors into cells, crowded cells into pieces, and the pieces among tasks."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from paracade.search.cells import Probes, cell_count, probe_count, sample_size
from paracade.search.centres import fit_centres
from paracade.text.analysed import Positions

#: A text searches this many more cells than on one machine, whose cells are others, to find what that finds.
_MORE_PROBES = 6
#: A task is the nearest to about so many texts, and is visited by several times as many.
_TASK_TEXTS = 25_000
_ITERATIONS = 3
_POWER_STEPS = 8
#: A cell is cut if it has this many visitors, and this many times an average cell's.
_FEWEST_CROWDING = 100_000
_CROWDING = 8


def task_count(texts: int) -> int:
    return math.ceil(texts / _TASK_TEXTS)


def sample_share(texts: int) -> float:
    return sample_size(texts) / texts


def scatter(rows: Positions) -> NDArray[np.float64]:
    """A number from 0 to 1 for each row, which is the same in every process."""
    return rows.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) / 2.0**64


@dataclass(frozen=True)
class Layout:
    """The cells of a corpus. Near ones go to one task, so that a text visits few tasks."""

    centres: NDArray[np.int8]
    #: How many cells each text searches.
    width: int
    #: Sorted. Each is a place on the line of `_places` at which a piece begins.
    cuts: NDArray[np.float64]
    #: For each piece.
    tasks: Positions

    @classmethod
    def fit(cls, vectors: NDArray[np.int8], rows: Positions, texts: int) -> Self:
        """From a sample of so many texts."""
        centres = _near_together(fit_centres(vectors, cell_count(texts), _ITERATIONS))
        width = min(probe_count(texts) + _MORE_PROBES, len(centres))
        places = np.sort(_places(vectors, rows, Probes.of(vectors, centres, width).cells), axis=None)
        most = max(_CROWDING * len(places) / len(centres), _FEWEST_CROWDING * len(vectors) / texts)
        cuts = []
        for cell, found in enumerate(np.split(places, places.searchsorted(np.arange(1, len(centres))))):
            pieces = math.ceil(len(found) / most)
            cuts += [cell, *(found[len(found) * piece // pieces] for piece in range(1, pieces))]
        tasks = places.searchsorted(cuts) * task_count(texts) // (len(places) + 1)
        return cls(centres, width, np.array(cuts, np.float64), tasks)

    def probes(self, vectors: NDArray[np.int8], rows: Positions) -> Probes:
        """With pieces for cells."""
        probes = Probes.of(vectors, self.centres, self.width)
        if len(self.cuts) == len(self.centres):
            return probes
        pieces = self.cuts.searchsorted(_places(vectors, rows, probes.cells), side="right") - 1
        return probes._replace(cells=pieces.astype(np.int32))


def _near_together(centres: NDArray[np.int8]) -> NDArray[np.int8]:
    """In an order that halves them again and again along the direction in which they differ most."""
    if len(centres) <= 2:
        return centres
    spread = centres - centres.mean(axis=0)
    along = spread @ spread[0]
    for _ in range(_POWER_STEPS):
        along = spread @ (along @ spread) / (np.linalg.norm(along) or 1)
    halves = np.array_split(centres[along.argsort(kind="stable")], 2)
    return np.concatenate([_near_together(half) for half in halves])


def _places(vectors: NDArray[np.int8], rows: Positions, cells: NDArray[np.int32]) -> NDArray[np.float64]:
    """The numbers of the cells, each plus a fraction that orders the texts within it.

    k-means cannot split a flood of texts with nearly one vector. The fraction is a projection, so that a cut
    parts few neighbours. The row breaks its ties, so that equal vectors can be cut apart too.
    """
    signs = np.where(scatter(np.arange(vectors.shape[1])) < 0.5, 1, -1).astype(np.int16)
    fractions = 0.5 + (vectors @ signs + scatter(rows * 3 + 1)) / 2**16
    places: NDArray[np.float64] = cells + fractions[:, None]
    return places
