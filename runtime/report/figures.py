"""The report's counts and histogram, which cover every row however large the run is."""

import numpy as np
from numpy.typing import NDArray

from paracade.dedup.result import Deduplication
from paracade.dedup.summary import count_rows

_BINS = 40


def inexact_merges(result: Deduplication) -> NDArray[np.int64]:
    """Exact copies all score 1, so they say nothing about the threshold."""
    return np.flatnonzero(~result.keep & (result.match != "exact"))


def misses(result: Deduplication) -> NDArray[np.int64]:
    """The kept rows that were scored against a candidate."""
    return np.flatnonzero(result.keep & (result.nearest >= 0) & ~np.isnan(result.nearest_score))


def summary(result: Deduplication) -> dict[str, object]:
    tally = count_rows(result)
    return {
        "rows": tally["rows"],
        "kept": tally["kept"],
        "duplicates": tally["rows"] - tally["kept"],
        "matches": {kind: tally[kind] for kind in ("exact", "near_copy", "paraphrase")},
        "threshold": float(result.threshold),
    }


def histogram(result: Deduplication) -> dict[str, object]:
    edges = _edges(result.threshold)
    return {
        "edges": [round(edge, 4) for edge in edges.tolist()],
        "merges": np.histogram(result.score[inexact_merges(result)], edges)[0].tolist(),
        "misses": np.histogram(result.nearest_score[misses(result)], edges)[0].tolist(),
    }


def _edges(threshold: float) -> NDArray[np.float32]:
    """The threshold is an edge, so no bar straddles it. In float32, a score equal to it is on its right."""
    below = min(max(round(threshold * _BINS), 1), _BINS - 1)
    edges = np.append(np.linspace(0, threshold, below + 1), np.linspace(threshold, 1, _BINS - below + 1))
    return np.unique(edges.astype(np.float32))
