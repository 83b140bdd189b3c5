"""Spherical k-means on search vectors, by the exact int8 search."""

import numpy as np
from numpy.typing import NDArray

from paracade.featurizer_ext import kernels
from paracade.search.neighbours import NO_FLOOR, Mapper, nearest_in_batches
from paracade.search.vectors import LENGTH
from paracade.text.analysed import Positions


def fit_centres(
    sample: NDArray[np.int8], count: int, iterations: int, each: Mapper = map
) -> NDArray[np.int8]:
    """At most `count`. A centre that no vector is nearest to stays where it is."""
    centres = sample[np.random.default_rng(0).permutation(len(sample))[:count]]
    for _ in range(iterations):
        homes = nearest_centres(sample, centres, 1, each)[:, 0]
        used, places = np.unique(homes, return_inverse=True)
        sums = kernels.sums_by_cell(sample, places, len(used))
        centres[used] = np.rint(LENGTH * sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1))
    return centres


def nearest_centres(
    vectors: NDArray[np.int8], centres: NDArray[np.int8], count: int, each: Mapper = map
) -> Positions:
    """[vectors, count], with the nearest first. It has fewer columns if there are fewer centres."""
    starts = np.zeros(len(vectors), np.int64)
    ends = starts + len(centres)
    return nearest_in_batches(vectors, centres, starts, ends, min(count, len(centres)), NO_FLOOR, each).rows
