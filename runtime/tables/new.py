"""Writes a table that repeats no input: all its columns are added to a table that has none."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from paracade.tables.table import Column, Row, Table
from paracade.tables.writer import TableWriter, Value, write_table

_NO_CELLS = Row(0, [], "")


class _NoColumns(Table):
    def __init__(self) -> None:
        self.columns, self.format, self.bom = [], "csv", False

    def __iter__(self) -> Iterator[Row]:
        return iter(())

    def text(self, row: Row, column: Column) -> None:
        return None

    def cells(self, row: Row) -> list[str]:
        return []

    def _handle(self, position: int) -> Column:
        return position


class NewTable:
    def __init__(self, writer: TableWriter) -> None:
        self._writer = writer

    @property
    def escaped(self) -> int:
        """How many cells were given an apostrophe."""
        return self._writer.escaped

    def write(self, values: Sequence[Value]) -> None:
        self._writer.write(_NO_CELLS, values)


@contextmanager
def new_table(path: str | Path | None, columns: Sequence[str], *, raw: bool = False) -> Iterator[NewTable]:
    """Write to a file in its extension's format, or as CSV to stdout (None or "-"). See `write_table`."""
    with write_table(path, _NoColumns(), columns, raw=raw) as writer:
        yield NewTable(writer)
