"""What every format has in common: rows, and columns chosen by name."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from paracade.errors import InputError
from paracade.tables.source import Source

Column: TypeAlias = int | str
"""A position in a CSV or TSV row, or a key in a JSON record."""


@dataclass(slots=True)
class Row:
    line: int
    values: Any
    """A list with a string for each column, or a JSON record's dict. A `Column` indexes it."""
    source: str
    """The row as the file spells it, which is what output in the same format repeats."""


class Table(ABC):
    """An open table, whose rows can be read once."""

    columns: list[str]

    def __init__(self, source: Source, format: str) -> None:
        self.name = source.name
        self.size = source.size
        self.bom = source.bom
        self.format = format
        self._source = source

    @abstractmethod
    def __iter__(self) -> Iterator[Row]: ...

    @abstractmethod
    def text(self, row: Row, column: Column) -> str | None:
        """The text of one cell, or None where JSON has no value."""

    @abstractmethod
    def cells(self, row: Row) -> list[str]:
        """The whole row as text, one cell for each of `columns`."""

    @abstractmethod
    def _handle(self, position: int) -> Column: ...

    def position(self) -> int:
        """How many of the `size` bytes have been read."""
        return self._source.position()

    def column(self, name: str, *, flag: str = "--column") -> Column:
        """Find a column by its exact name, or else ignoring case and surrounding spaces."""
        exact = [at for at, column in enumerate(self.columns) if column == name]
        found = exact or [at for at, column in enumerate(self.columns) if fold(column) == fold(name)]
        if len(found) == 1:
            return self._handle(found[0])
        listing = ", ".join(map(repr, self.columns)) or "none"
        if found:
            raise InputError(
                f"{self.name} has {len(found)} columns that match {name!r}; its columns are {listing}. "
                f"Give {flag} a name that only one has, or rename the others."
            )
        raise InputError(
            f"{self.name} has no column {name!r}; its columns are {listing}. "
            f"{self._missing_column_remedy(name, flag)}"
        )

    def _missing_column_remedy(self, name: str, flag: str) -> str:
        return f"Choose one with {flag}."


def fold(name: str) -> str:
    """A column's name without the differences that a reader of the header does not see."""
    return name.replace("\ufeff", "").strip().casefold()
