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

#: Links make no component larger than this. One text's tree of best links can be.
LARGEST = 500_000
#: A flood of near copies loses nothing by being cut, so its parts are small enough to keep the workers busy.
FLOOD_PART = 12_500
_FLOOD_SHARE = 0.9


class Members(NamedTuple):
    """The rows that match any other, and the component of each."""

    #: Sorted. The earliest text of a divided component is repeated.
    rows: Positions
    components: Positions
    tasks: Positions
    #: How many of the rows match an earlier one.
    matching: int


def find_components(links: list[pd.DataFrame], tasks: int) -> Members:
    """A row that missed a duplicate joins its component too, as it may match that one's representative."""
    pairs = pd.concat(links)
    matching = pairs.loc[pairs["is_match"], "row"].unique()
    pairs = pairs[pairs["row"].isin(matching) | pairs["earlier"].isin(matching)]
    pairs = pairs.sort_values(["score", "row", "earlier"], ascending=[False, True, True])
    rows, ends = np.unique(pairs[["row", "earlier"]].to_numpy().ravel(), return_inverse=True)
    ends = ends.reshape(-1, 2)
    floods = _floods(ends, pairs["is_match"].to_numpy(), pairs["is_flood"].to_numpy(), len(rows))
    is_apart = (floods[ends] < 0).all(axis=1)
    is_best = ~pairs.duplicated("row").to_numpy()
    wholes = _wholes(ends[is_apart], is_best[is_apart], len(rows))
    members = pd.DataFrame({"row": rows, "whole": np.where(floods < 0, wholes, -1 - floods)})
    members = _in_parts(members, np.where(floods < 0, LARGEST, FLOOD_PART))
    components = members["component"]
    places = _tasks_of(components, tasks)
    return Members(members["row"].to_numpy(), components.to_numpy(), places, len(matching))


def _floods(
    links: Positions, is_match: NDArray[np.bool_], is_flood: NDArray[np.bool_], count: int
) -> Positions:
    """For each of so many texts, a label for the large flood that it is in or has missed, or else -1.

    Only matches make a flood, since its earliest text must be one that the others match.
    """
    groups = _connected(links[is_match], count)
    sizes = np.bincount(groups)
    flooding = np.bincount(groups[links[is_flood, 0]], minlength=len(sizes))
    is_large_flood = (sizes > FLOOD_PART) & (flooding >= _FLOOD_SHARE * sizes)
    floods = np.where(is_large_flood[groups], groups, -1)
    is_alone = sizes[groups] == 1
    missing, missed = links[is_alone[links[:, 0]]].T
    floods[missing] = floods[missed]
    return floods


def _in_parts(members: pd.DataFrame, most: Positions) -> pd.DataFrame:
    """A whole with more than its `most` is cut by row into components, each with its earliest text."""
    by_whole = members.groupby("whole")["row"]
    ranks = by_whole.cumcount()
    begins = ranks % most == 0
    starts = members["row"].where(begins, 0)
    members = members.assign(component=starts.groupby(members["whole"]).cummax())
    repeats = members.assign(row=by_whole.transform("first"))[begins & (ranks > 0)]
    return pd.concat([members, repeats]).sort_values("row")


def _tasks_of(components: pd.Series, tasks: int) -> Positions:
    """The components are dealt out by size, so that the largest go to different tasks."""
    _, places, sizes = np.unique(components, return_inverse=True, return_counts=True)
    ranks = np.argsort(-sizes, kind="stable").argsort()
    return np.asarray(ranks[places] % tasks, np.int64)


def _wholes(links: Positions, is_best: NDArray[np.bool_], count: int) -> Positions:
    """A label for each of so many texts. The links come with the strongest first.

    In a large corpus, chains of links tie most of the duplicates together. Each text's best link alone makes
    small trees. So these stay whole, and the other links join them for as long as they fit.
    """
    wholes = _connected(links, count)
    is_too_large = (np.bincount(wholes) > LARGEST)[wholes]
    if not is_too_large.any():
        return wholes
    trees = _connected(links[is_best], count)
    sizes = np.bincount(trees).tolist()
    joined = DisjointSet(range(len(sizes)))
    bridges = pd.DataFrame(trees[links[~is_best & is_too_large[links[:, 0]]]]).drop_duplicates()
    for first, second in bridges.itertuples(index=False):
        size = sizes[joined[first]] + sizes[joined[second]]
        if size <= LARGEST and joined.merge(first, second):
            sizes[joined[first]] = size
    parts = np.take([joined[tree] for tree in range(len(sizes))], trees)
    return np.where(is_too_large, count + parts, wholes)


def _connected(links: Positions, count: int) -> Positions:
    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), (count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


def with_components(texts: pd.DataFrame, members: Members) -> pd.DataFrame:
    """The texts that have one."""
    starts, ends = (members.rows.searchsorted(texts["row"].to_numpy(), side) for side in ("left", "right"))
    chosen = np.repeat(np.arange(len(texts)), ends - starts)
    nth = np.arange(len(chosen)) - chosen.searchsorted(chosen)
    places = starts[chosen] + nth
    found = texts[["row", "text", "cased"]].iloc[chosen]
    return found.assign(component=members.components[places], task=members.tasks[places])


def decide(texts: pd.DataFrame, load: Loader, settings: Settings, effort: Effort) -> pd.DataFrame:
    """The duplicates among whole components, each with its representative."""
    texts = texts.sort_values(["component", "row"])
    rows = texts["row"].to_numpy()
    positions = np.arange(len(texts))
    items = Distinct(texts_of(texts), texts["component"].to_numpy(), positions, positions)
    result = settle(load().engine, settings, items, items, effort=effort)
    found = {"row": rows, "representative": rows[result.representative], "score": result.score}
    return pd.DataFrame(found | {"is_near": result.match == "near_copy"})[~result.keep]
