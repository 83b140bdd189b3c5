"""What every writer has in common. It writes a table's rows again, with columns added."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import BinaryIO, TypeAlias

from paracade.tables.table import Row, Table, fold

Value: TypeAlias = str | float | bool | None


class TableWriter(ABC):
    """An open output, which takes a table's rows with a value for each added column."""

    def __init__(self, file: BinaryIO, table: Table, added: Iterable[str]) -> None:
        #: The new columns' names, as written.
        self.added = free_names(added, table.columns)
        #: How many cells were given an apostrophe.
        self.escaped = 0
        #: The columns that have no one type in this format, and were written as text.
        self.as_text: list[str] = []
        self._file = file
        self._table = table

    @abstractmethod
    def write(self, row: Row, values: Sequence[Value]) -> None:
        """Write a row of the table, followed by a value for each added column."""

    def write_all(self, rows: Iterable[Row], columns: Sequence[Sequence[Value]]) -> None:
        """As `write` for each row, with the added values given by column."""
        for row, *values in zip(rows, *columns, strict=True):
            self.write(row, values)

    def finish(self) -> None:  # noqa: B027
        """Called after the last row."""

    def abandon(self) -> None:  # noqa: B027
        """Called instead, or as well, after an error."""


def free_names(names: Iterable[str], columns: Iterable[str]) -> list[str]:
    taken = set(map(fold, columns))
    free = []
    for name in names:
        while fold(name) in taken:
            name = "paracade_" + name
        taken.add(fold(name))
        free.append(name)
    return free
