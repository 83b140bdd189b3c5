"""Deduplication as Dask tasks: exact copies, candidates in cells, links, then clusters in components."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import Delayed, delayed
from distributed import Client

from paracade.cluster import components, copies, layout, linking, references, verdicts, visiting
from paracade.cluster.columns import POSITION_BITS, empty, vectors_of
from paracade.cluster.connection import results
from paracade.cluster.workers import Loader
from paracade.dedup.passes import effort_for_part
from paracade.dedup.result import Verdicts
from paracade.dedup.run import ProgressCallback, Settings
from paracade.inputs import long_text_warning
from paracade.search.effort import Effort, effort_for

#: A shuffle aims to give each task this many texts at most.
_TASK_TEXTS = 50_000
_ITEMS = empty("row", "count", *copies.KEY, "literal")
_VISITS = empty("row", *copies.KEY, "vector", "numbers", "cells", "is_on_centre", "task")
_MEMBERS = empty("row", "text", "cased", "component", "task")


class Judges(NamedTuple):
    """A finished search, whose results are still on the workers."""

    #: For each partition, a function from its texts to its `Verdicts`.
    partitions: list[Delayed]
    reference_rows: int


def deduplicate(
    client: Client,
    partitions: Sequence[Delayed],
    load: Loader,
    settings: Settings,
    progress: ProgressCallback | None = None,
    against: Sequence[Delayed] = (),
) -> Judges:
    """The partitions, and those of a reference set, are `copies.PartitionTexts`."""
    reads = [
        delayed(copies.read_partition, nout=2)(partition, number, load, settings)
        for number, partition in enumerate([*against, *partitions])
    ]
    kept = client.persist([part for read in reads for part in read])
    rows, items = kept[::2], kept[1::2]
    counts, too_long, distinct = np.array(results(client, map(delayed(_counts), rows, items))).T
    if too_long.any():
        warnings.warn(long_text_warning(int(too_long.sum())), stacklevel=3)
    shard_count = max(sum(client.nthreads().values()), math.ceil(distinct.sum() / _TASK_TEXTS), 1)
    shards = _each(copies.with_firsts, _shuffled(items, _ITEMS, copies.KEY, shard_count))
    wanted = _each(copies.repeated, shards)
    wanted += [] if settings.level == "exact" else _each(copies.searchable, shards, load)
    # A list that goes to one task is persisted first. Each of its items would otherwise bring its own copy of
    # the shuffle's graph.
    kept = client.persist(wanted)
    repeats, texts = kept[: len(shards)], kept[len(shards) :]
    first_query = len(against) << POSITION_BITS
    matches = [linking.MATCHES, *_Matching(client, load, settings, progress, first_query).matches(texts)]
    if against:
        (whole,) = client.persist([delayed(references.gather)(repeats, matches, first_query)])
        quote = delayed(references.quote)
        quotes = [quote(part, rows[number], number, whole) for number, part in enumerate(against)]
        divided = delayed(references.divide, nout=len(partitions))(whole, quotes, len(partitions))
    else:
        divided = delayed(verdicts.gather, nout=len(partitions))(repeats, matches, len(partitions))
    found = client.persist(list(divided))
    # A fault in any task is raised here, before the caller begins its output.
    results(client, _each(len, found))
    offsets = delayed(np.cumsum(counts) - counts)
    judges = [
        delayed(_judge)(len(against), rows[number], part, number, offsets)
        for number, part in enumerate(found, len(against))
    ]
    return Judges(judges, int(counts[: len(against)].sum()))


@dataclass(frozen=True)
class _Matching:
    """The steps from the distinct texts to the duplicates among them."""

    client: Client
    load: Loader
    settings: Settings
    progress: ProgressCallback | None
    #: The rows before this are a reference set.
    first_query: int

    def matches(self, texts: list[Delayed]) -> list[Delayed]:
        sizes = results(self.client, _each(_sizes, texts, self.first_query))
        count, queries = np.reshape(sizes, (-1, 2)).sum(axis=0).astype(int).tolist()
        if count < 2 or not queries:
            return []
        effort = effort_for(queries)
        candidates = self._candidates(texts, count, effort if self.first_query else effort.deepened())
        shared = self.load, self.settings, effort
        if self.first_query:
            links = self.client.persist(_each(linking.best_references, candidates, *shared))
        else:
            links = self.client.persist(_each(linking.link, candidates, *shared, count / len(candidates)))
        results(self.client, _each(len, links), self.progress)
        if self.first_query:
            return list(links)
        tasks = layout.task_count(count)
        (members,) = self.client.persist([delayed(components.find_components)(links, tasks)])
        linked = _each(components.with_components, texts, members)
        linked = _by_task(linked, _MEMBERS, tasks)
        own_effort = delayed(effort_for_part)(effort, members.matching / count)
        decided = _each(components.decide, linked, self.load, self.settings, own_effort)
        return list(self.client.persist(decided))

    def _candidates(self, texts: list[Delayed], count: int, effort: Effort) -> list[Delayed]:
        """Each frame has all the candidates of its rows."""
        samples = _each(_sample, texts, layout.sample_share(count))
        (cells,) = self.client.persist([delayed(_fit)(samples, count)])
        tasks = layout.task_count(count)
        visits = _by_task(_each(visiting.visit_tasks, texts, cells, self.first_query), _VISITS, tasks)
        find = delayed(visiting.find_candidates)
        found = [
            find(part, task, cells, self.load, effort, self.first_query) for task, part in enumerate(visits)
        ]
        return _by_task(found, visiting.CANDIDATES, tasks)


def _judge(reference_partitions: int, *partition: Any) -> Callable[[list[str]], Verdicts]:
    if reference_partitions:
        return partial(references.by_row, reference_partitions, *partition)
    return partial(verdicts.by_row, *partition)


def _each(task: Callable[..., Any], parts: Sequence[Delayed], *shared: Any) -> list[Delayed]:
    return [delayed(task)(part, *shared) for part in parts]


def _shuffled(frames: list[Delayed], like: pd.DataFrame, key: list[str], count: int) -> list[Delayed]:
    """Rows with the same key end up in one frame, in no fixed order."""
    joined = dd.from_delayed(frames, meta=like)
    return list(joined.shuffle(key, npartitions=count, ignore_index=True).to_delayed())


def _by_task(frames: list[Delayed], like: pd.DataFrame, tasks: int) -> list[Delayed]:
    """A frame for each task, in their order."""
    joined = dd.from_delayed(frames, meta=like)
    return list(joined.set_index("task", divisions=list(range(tasks + 1))).to_delayed())


def _counts(rows: copies.PartitionRows, items: pd.DataFrame) -> tuple[int, int, int]:
    return len(rows.firsts), rows.too_long, len(items)


def _sizes(texts: pd.DataFrame, first_query: int) -> tuple[int, int]:
    return len(texts), int((texts["row"] >= first_query).sum())


def _sample(texts: pd.DataFrame, share: float) -> pd.DataFrame:
    return texts.loc[layout.scatter(texts["row"].to_numpy()) < share, ["row", "vector"]]


def _fit(samples: list[pd.DataFrame], count: int) -> layout.Layout:
    sample = pd.concat(samples).sort_values("row")
    return layout.Layout.fit(vectors_of(sample), sample["row"].to_numpy(), count)
