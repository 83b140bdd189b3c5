"""Groups exact copies, so that each distinct text is searched for once."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from paracade.errors import InputError
from paracade.featurizer_ext import kernels
from paracade.inputs import is_missing, one_for_each
from paracade.text.analysed import Positions
from paracade.text.rows import TextRows

Key = tuple[int, str]


@dataclass(frozen=True)
class Distinct:
    """The distinct texts of each group. These are items, in order of their group and then their first row."""

    texts: TextRows
    groups: Positions
    first_rows: Positions
    #: For each row, its item, or -1 if it can match nothing.
    items: Positions

    def __len__(self) -> int:
        return len(self.texts)

    def keys(self) -> list[Key]:
        return list(zip(self.groups.tolist(), self.texts.strings, strict=True))

    def searchable(self) -> Positions:
        """The items that can match more than their exact copies."""
        return np.flatnonzero(~self.texts.is_literal)


def distinct(
    texts: list[str],
    groups: Positions,
    normalise: Callable[[list[str]], TextRows],
    min_length: int,
    cased: bool,
) -> Distinct:
    """With `cased`, texts that differ in case stay apart, for a model that may score them differently."""
    # Python touches each text as few times as it can, since that holds the GIL.
    raw = tuple(texts)
    spellings, spelling_of = _numbered(raw)
    normalised = normalise(list(kernels.strings_at(raw, spellings)))
    keys = normalised.strings
    if cased and normalised.cased:
        keys = tuple(case or plain for case, plain in zip(normalised.cased, keys, strict=True))
    rows = np.flatnonzero((kernels.string_lengths(normalised.strings) >= max(min_length, 1))[spelling_of])
    forms, form_of = _numbered(keys)
    _, firsts, copy_of = np.unique(
        groups[rows] * len(forms) + form_of[spelling_of[rows]], return_index=True, return_inverse=True
    )
    order = np.lexsort((firsts, groups[rows[firsts]]))
    first_rows = rows[firsts[order]]
    items = np.full(len(texts), -1)
    items[rows] = order.argsort()[copy_of]
    chosen = spelling_of[first_rows]
    # A first copy may be past the length limit only by its padding. It is then searched for as a later one.
    is_literal = normalised.is_literal
    stand_ins = rows[is_literal[chosen][items[rows]] & ~is_literal[spelling_of[rows]]]
    mended, earliest = np.unique(items[stand_ins], return_index=True)
    chosen[mended] = spelling_of[stand_ins[earliest]]
    return Distinct(normalised.take(chosen), groups[first_rows], first_rows, items)


def _numbered(texts: tuple[str, ...]) -> tuple[Positions, Positions]:
    """The first rows of the distinct ones, and each text's position among those."""
    firsts = kernels.first_copies(texts)
    is_first = firsts == np.arange(len(texts))
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[firsts]


def number_groups(values: Any, name: str, rows: int, numbers: dict[Hashable, int]) -> Positions:
    """Each value's number, which is added to `numbers` if it is new. Missing values are one group."""
    if values is None:
        return np.zeros(rows, np.int64)
    values = one_for_each(values, name, rows)
    try:
        found = [numbers.setdefault(None if is_missing(value) else value, len(numbers)) for value in values]
    except TypeError as error:
        raise InputError(f"{name} cannot be compared ({error}). Give strings, numbers or tuples.") from None
    return np.array(found, np.int64)
