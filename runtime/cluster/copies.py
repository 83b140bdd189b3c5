"""Groups exact copies: first within each partition, so that a flood of one text travels once."""

from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pandas as pd

from paracade.cluster.columns import POSITION_BITS, matrix_column, text_column, texts_of
from paracade.cluster.workers import Loader
from paracade.dedup.copies import distinct, number_groups
from paracade.dedup.pool import vectorise
from paracade.dedup.run import Settings
from paracade.errors import InputError
from paracade.inputs import count_too_long
from paracade.model.parts import fingerprint
from paracade.text.analysed import Positions

#: A partition's texts, and each one's group or None.
PartitionTexts = tuple[list[str], list[tuple[str, ...]] | None]
KEY = ["group", "text", "cased"]


class PartitionRows(NamedTuple):
    """What stays of a partition until its results are known."""

    #: For each row, the id of its text's first row in the partition, or -1 if it can match nothing.
    firsts: Positions
    #: To notice a partition that reads differently the second time.
    fingerprint: str
    too_long: int


def read_partition(
    partition: PartitionTexts, number: int, load: Loader, settings: Settings
) -> tuple[PartitionRows, pd.DataFrame]:
    texts, groups = partition
    numbers: dict[Hashable, int] = {}
    numbered = number_groups(groups, "groups", len(texts), numbers)
    cased = settings.level != "exact"
    items = distinct(texts, numbered, load().engine.normalise_rows, settings.min_length, cased)
    ids = (number << POSITION_BITS) + items.first_rows
    names = list(map(ascii, numbers)) or [""]
    frame = pd.DataFrame(
        {
            "row": ids,
            "count": np.bincount(items.items[items.items >= 0], minlength=len(items)),
            "group": text_column(names[group] for group in items.groups.tolist()),
            "text": text_column(items.texts.strings),
            "cased": text_column(items.texts.every_case() if cased else [""] * len(items)),
            "literal": items.texts.is_literal,
        }
    )
    return PartitionRows(np.append(ids, -1)[items.items], fingerprint_of(texts), count_too_long(texts)), frame


def fingerprint_of(texts: list[str]) -> str:
    return fingerprint("\0".join(texts).encode(errors="surrogatepass"))


def check_unchanged(texts: list[str], expected: str, name: str) -> None:
    if fingerprint_of(texts) != expected:
        raise InputError(
            f"{name} had other rows, or another order, when it was read again. Run this on files that do not "
            "change, or on a DataFrame after persist()."
        )


def with_firsts(items: pd.DataFrame) -> pd.DataFrame:
    """All copies of a text are in one shard, which can so name the first, and tell if any is searchable."""
    copies = items.groupby(KEY, sort=False)
    return items.assign(first=copies["row"].transform("min"), literal=copies["literal"].transform("all"))


def repeated(items: pd.DataFrame) -> pd.DataFrame:
    return items.loc[(items["row"] != items["first"]) | (items["count"] > 1), ["row", "first", "count"]]


def searchable(items: pd.DataFrame, load: Loader) -> pd.DataFrame:
    """The distinct texts that can match more than their exact copies, with their vectors."""
    texts = items.loc[(items["row"] == items["first"]) & ~items["literal"], ["row", *KEY]]
    engine = load().engine
    with ThreadPoolExecutor(engine.threads, "paracade") as threads:
        vectors, numbers = vectorise(texts_of(texts), engine.search, threads)
    return texts.assign(vector=matrix_column(vectors), numbers=numbers)
