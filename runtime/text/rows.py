"""Many normalised texts, kept as columns. Python then has no object to make or collect for each of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from paracade.featurizer_ext import kernels
from paracade.text.normalise import Normalised, Normaliser

# So many texts' plain forms fit the cache.
_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class TextRows(Sequence[Normalised]):
    """Normalised texts that have no topic."""

    #: Each one's `text`. The kernels read a tuple in place.
    strings: tuple[str, ...]
    is_literal: NDArray[np.bool_]
    #: Empty for a model that reads no case.
    cased: tuple[str, ...] = ()

    @classmethod
    def of(cls, texts: Iterable[Normalised]) -> Self:
        listed = list(texts)
        cased = tuple(text.cased for text in listed)
        is_literal = np.array([text.literal for text in listed], bool)
        return cls(tuple(text.text for text in listed), is_literal, cased if any(cased) else ())

    @classmethod
    def normalised(
        cls, normaliser: Normaliser, texts: list[str], otherwise: Callable[[str], Normalised]
    ) -> Self:
        """As `Normaliser.each`, without their case."""
        strings: list[str] = []
        is_literal = np.zeros(len(texts), bool)
        for start in range(0, len(texts), _AT_ONCE):
            forms = normaliser.plain_forms(texts[start : start + _AT_ONCE])
            if forms is None:
                return cls.of(map(otherwise, texts))
            strings += forms.in_order()
            for row in (start + np.flatnonzero(forms.positions < 0)).tolist():
                text = otherwise(texts[row])
                strings[row] = text.text
                is_literal[row] = text.literal
        return cls(tuple(strings), is_literal)

    def __len__(self) -> int:
        return len(self.strings)

    def __getitem__(self, row: Any) -> Any:
        return Normalised(self.strings[row], self.is_literal.item(row), self.cased[row] if self.cased else "")

    def __iter__(self) -> Iterator[Normalised]:
        return map(Normalised, self.strings, self.is_literal.tolist(), self.cased or repeat(""))

    def __add__(self, other: "TextRows") -> "TextRows":
        cased = self.every_case() + other.every_case() if self.cased or other.cased else ()
        is_literal = np.concatenate([self.is_literal, other.is_literal])
        return TextRows(self.strings + other.strings, is_literal, cased)

    def take(self, rows: NDArray[np.int64]) -> "TextRows":
        if len(rows) == len(self) and (rows == np.arange(len(rows))).all():
            return self
        cased = kernels.strings_at(self.cased, rows) if self.cased else ()
        return TextRows(kernels.strings_at(self.strings, rows), self.is_literal[rows], cased)

    def every_case(self) -> tuple[str, ...]:
        return self.cased or ("",) * len(self)
