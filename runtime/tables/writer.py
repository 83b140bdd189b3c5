"""Writes a table's rows again, with columns added.

A row that stays in its format is repeated as the input spelled it, which keeps every value exactly.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from paracade.errors import InputError
from paracade.tables.delimited import DelimitedTable
from paracade.tables.destination import is_stream, open_destination
from paracade.tables.formats import EXTENSIONS, format_of_name
from paracade.tables.formulas import is_formula
from paracade.tables.jsonl import to_json
from paracade.tables.table import Row, Table, fold

Value: TypeAlias = str | float | bool | None


class TableWriter(ABC):
    """`added` has the new columns' names as written; `escaped` counts the cells given an apostrophe."""

    def __init__(self, emit: Callable[[str], None], table: Table, added: Sequence[str]) -> None:
        self.added = _free_names(added, table.columns)
        self.escaped = 0
        self._emit = emit
        self._table = table

    @abstractmethod
    def write(self, row: Row, values: Sequence[Value]) -> None:
        """Write a row of the table, followed by a value for each added column."""


class _DelimitedWriter(TableWriter):
    def __init__(
        self, emit: Callable[[str], None], table: Table, added: Sequence[str], format: str, raw: bool
    ) -> None:
        super().__init__(emit, table, added)
        self._raw = raw
        self._delimiter = "\t" if format == "tsv" else ","
        header = None
        if isinstance(table, DelimitedTable) and table.format == format:
            self._delimiter, header = table.delimiter, table.header.source
        self._repeats_source = header is not None
        self._needs_quotes = re.compile(f'["\r\n{re.escape(self._delimiter)}]').search
        if table.bom:
            emit("\ufeff")
        self._write_line(table.columns, header, self.added)

    def write(self, row: Row, values: Sequence[Value]) -> None:
        self._write_line(self._table.cells(row), row.source if self._repeats_source else None, values)

    def _write_line(self, cells: list[str], source: str | None, values: Sequence[Value]) -> None:
        parts = self._input_cells(cells, source)
        parts += map(self._added_cell, values)
        self._emit(self._delimiter.join(parts) + "\n")

    def _input_cells(self, cells: list[str], source: str | None) -> list[str]:
        if source is None:
            return [self._cell(cell) for cell in cells]
        if source == self._delimiter.join(cells):
            # Any quotes here are plain text and stay so, but a spreadsheet would look behind a leading one.
            return [self._escape(cell, cell.removeprefix('"')) for cell in cells]
        if any(map(is_formula, cells)) and not self._raw:
            return [self._cell(cell) for cell in cells]
        return [source]

    def _added_cell(self, value: Value) -> str:
        if isinstance(value, str):
            return self._cell(value)
        return "" if value is None else str(value).lower()

    def _cell(self, text: str) -> str:
        text = self._escape(text, text)
        return '"' + text.replace('"', '""') + '"' if self._needs_quotes(text) else text

    def _escape(self, cell: str, as_opened: str) -> str:
        if self._raw or not is_formula(as_opened):
            return cell
        self.escaped += 1
        return "'" + cell


class _JsonLinesWriter(TableWriter):
    def __init__(self, emit: Callable[[str], None], table: Table, added: Sequence[str]) -> None:
        super().__init__(emit, table, added)
        self._keys = _distinct_keys(table.columns)

    def write(self, row: Row, values: Sequence[Value]) -> None:
        if self._table.format != "jsonl":
            self._emit(
                to_json(dict(zip(self._keys + self.added, [*row.values, *values], strict=True))) + "\n"
            )
            return
        names = (
            self.added if row.values.keys().isdisjoint(self.added) else _free_names(self.added, row.values)
        )
        ours = to_json(dict(zip(names, values, strict=True)))
        self._emit(f"{row.source[:-1]}{', ' if row.values and names else ''}{ours[1:]}\n")


@contextmanager
def write_table(
    path: str | Path | None, table: Table, added: Sequence[str], *, raw: bool = False
) -> Iterator[TableWriter]:
    """Write to a file in its extension's format, or to stdout (None or "-") in the table's own.

    `raw` leaves out the apostrophe that keeps a spreadsheet from running a CSV or TSV cell.
    """
    path = None if str(path) == "-" else path
    format = _output_format(path, table)
    with open_destination(path) as emit:
        if format == "jsonl":
            yield _JsonLinesWriter(emit, table, added)
        else:
            yield _DelimitedWriter(emit, table, added, format, raw)


def _output_format(path: str | Path | None, table: Table) -> str:
    if path is not None and (format := format_of_name(path)):
        return format
    if path is None or is_stream(path):
        return table.format
    raise InputError(
        f"The output name {str(path)!r} gives no format. End it with one of {', '.join(EXTENSIONS)} "
        "(and .gz to compress it), or give - for stdout."
    )


def _free_names(names: Sequence[str], columns: Sequence[str]) -> list[str]:
    taken = set(map(fold, columns))
    free = []
    for name in names:
        while fold(name) in taken:
            name = "paracade_" + name
        taken.add(fold(name))
        free.append(name)
    return free


def _distinct_keys(columns: list[str]) -> list[str]:
    """A CSV header can repeat a name and a JSON object cannot, so a repeat gets its column's number."""
    keys: list[str] = []
    for number, column in enumerate(columns, 1):
        key = column
        while key in keys or (key != column and key in columns):
            key += f"_{number}"
        keys.append(key)
    return keys
