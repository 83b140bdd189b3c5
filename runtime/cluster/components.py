"""Divides each connected component of the matching pairs into clusters, in one task.

Each text is thus decided in one place, by the single-machine code. That is why no chain forms across cells.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from paracade.cluster.columns import texts_of
from paracade.cluster.workers import Loader
from paracade.dedup.copies import Distinct
from paracade.dedup.run import Settings, settle
from paracade.search.effort import Effort
from paracade.text.analysed import Positions

#: A flood of near copies that is larger is cut by row into several, each of which gets its earliest text.
LARGEST = 50_000


class Members(NamedTuple):
    """The rows that match any other, and the component of each."""

    #: Sorted. The earliest text of a divided component is repeated.
    rows: Positions
    components: Positions


def find_components(links: list[pd.DataFrame]) -> Members:
    """A row that missed a duplicate joins its component too, as it may match that one's representative."""
    pairs = pd.concat(links)
    pairs = pairs[pairs["is_match"] | pairs["earlier"].isin(pairs.loc[pairs["is_match"], "row"])]
    pairs = pairs.sort_values(["score", "row", "earlier"], ascending=[False, True, True])
    rows, ends = np.unique(pairs[["row", "earlier"]].to_numpy().ravel(), return_inverse=True)
    is_best = ~pairs.duplicated("row").to_numpy()
    members = pd.DataFrame({"row": rows, "whole": _wholes(ends.reshape(-1, 2), is_best, len(rows))})
    by_whole = members.groupby("whole")["row"]
    ranks = by_whole.cumcount()
    begins = ranks % LARGEST == 0
    members["component"] = members["row"].where(begins, 0).groupby(members["whole"]).cummax()
    repeats = members.assign(row=by_whole.transform("first"))[begins & (ranks > 0)]
    members = pd.concat([members, repeats]).sort_values("row")
    return Members(members["row"].to_numpy(), members["component"].to_numpy())


def _wholes(links: Positions, is_best: NDArray[np.bool_], count: int) -> Positions:
    """A label for each of so many texts. The links come with the strongest first.

    In a large corpus, chains of matches tie a good share of all the duplicates together. Each text's best
    link alone makes small trees. So these stay whole, and the other links join them for as long as they fit.
    """
    graph = coo_array((np.ones(is_best.sum(), bool), tuple(links[is_best].T)), (count, count))
    trees = connected_components(graph, directed=False)[1]
    sizes = np.bincount(trees).tolist()
    joined = DisjointSet(range(len(sizes)))
    for first, second in trees[links[~is_best]].tolist():
        first, second = joined[first], joined[second]
        size = sizes[first] + sizes[second]
        if size <= LARGEST and joined.merge(first, second):
            sizes[joined[first]] = size
    return np.take([joined[tree] for tree in range(len(sizes))], trees)


def with_components(texts: pd.DataFrame, members: Members) -> pd.DataFrame:
    """The texts that have one."""
    starts, ends = (members.rows.searchsorted(texts["row"].to_numpy(), side) for side in ("left", "right"))
    chosen = np.repeat(np.arange(len(texts)), ends - starts)
    nth = np.arange(len(chosen)) - chosen.searchsorted(chosen)
    components = members.components[starts[chosen] + nth]
    return texts[["row", "text", "cased"]].iloc[chosen].assign(component=components)


def decide(texts: pd.DataFrame, load: Loader, settings: Settings, effort: Effort) -> pd.DataFrame:
    """The duplicates among whole components, each with its representative."""
    texts = texts.sort_values(["component", "row"])
    rows = texts["row"].to_numpy()
    positions = np.arange(len(texts))
    items = Distinct(texts_of(texts), texts["component"].to_numpy(), positions, positions)
    result = settle(load().engine, settings, items, items, effort=effort)
    found = {"row": rows, "representative": rows[result.representative], "score": result.score}
    return pd.DataFrame(found | {"is_near": result.match == "near_copy"})[~result.keep]
