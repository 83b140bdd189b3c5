"""Writes CSV, TSV, JSON Lines and plain text.

A row that stays in its format is repeated as the input spelled it, which keeps every value exactly.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

from paracade.errors import InputError
from paracade.tables.reading.delimited import DelimitedTable
from paracade.tables.table import Row, Table, distinct_names
from paracade.tables.values import as_json
from paracade.tables.writer import TableWriter, Value, free_names
from paracade.tables.writing.destination import as_utf8
from paracade.tables.writing.formulas import is_formula


class DelimitedWriter(TableWriter):
    """An output in CSV or TSV."""

    def __init__(
        self, file: BinaryIO, table: Table, added: Iterable[str], format: str, raw: bool, adds_texts: bool
    ) -> None:
        super().__init__(file, table, added)
        self._raw = raw
        self._delimiter = "\t" if format == "tsv" else ","
        header = None
        if isinstance(table, DelimitedTable) and table.format == format:
            self._delimiter = table.delimiter
            header = table.header.source
        # A TSV's quotes may be plain text. Beside added texts, which can need quoting, they need it too.
        header = None if adds_texts and self._delimiter == "\t" else header
        self._repeats_source = header is not None
        if table.bom:
            file.write(as_utf8("\ufeff"))
        self._write_line([*self._input_cells(table.columns, header), *map(self._cell, self.added)])

    def write(self, row: Row, values: Sequence[Value]) -> None:
        self._write_line([*self._row_cells(row), *map(self._value_cell, values)])

    def write_all(self, rows: Iterable[Row], columns: Sequence[Sequence[Value]]) -> None:
        added = zip(*map(self._column_cells, columns), strict=True)
        for cells, more in zip(map(self._row_cells, rows), added, strict=True):
            cells += more
            self._write_line(cells)

    def _write_line(self, cells: list[str]) -> None:
        self._file.write(as_utf8(self._delimiter.join(cells) + "\n"))

    def _column_cells(self, values: Sequence[Value]) -> Iterator[str]:
        """As `_value_cell` for each, with no call in Python for the usual values."""
        types = set(map(type, values))
        if types == {int}:
            return map(str, values)
        if types == {bool}:
            return ("true" if value else "false" for value in values)
        return ("" if value is None else self._value_cell(value) for value in values)

    def _value_cell(self, value: Value) -> str:
        if value is None:
            return ""
        return self._cell(value) if isinstance(value, str) else str(value).lower()

    def _row_cells(self, row: Row) -> list[str]:
        return self._input_cells(self._table.cells(row), row.source if self._repeats_source else None)

    def _input_cells(self, cells: list[str], source: str | None) -> list[str]:
        if source is None:
            return list(map(self._cell, cells))
        if source == self._delimiter.join(cells):
            # Any quotes here are plain text and stay so, but a spreadsheet would look behind a leading one.
            return [self._escape(cell, cell.removeprefix('"')) for cell in cells]
        if any(map(is_formula, cells)) and not self._raw:
            return list(map(self._cell, cells))
        return [source]

    def _cell(self, text: str) -> str:
        if not text[:1].isalnum():
            text = self._escape(text, text)
        if self._delimiter in text or '"' in text or "\n" in text or "\r" in text:
            return '"' + text.replace('"', '""') + '"'
        return text

    def _escape(self, cell: str, as_opened: str) -> str:
        if self._raw or not is_formula(as_opened):
            return cell
        self.escaped += 1
        return "'" + cell


class JsonLinesWriter(TableWriter):
    """An output in JSON Lines."""

    def __init__(self, file: BinaryIO, table: Table, added: Iterable[str]) -> None:
        super().__init__(file, table, added)
        self._keys = distinct_names(table.columns) + self.added

    def write(self, row: Row, values: Sequence[Value]) -> None:
        part, record = self._table.origin(row)
        if part.format == "jsonl":
            keys = record.values.keys()
            names = self.added if keys.isdisjoint(self.added) else free_names(self.added, keys)
            ours = as_json(dict(zip(names, values, strict=True)))
            line = row.source.removesuffix("}") + (", " if keys and names else "") + ours.removeprefix("{")
        else:
            line = as_json(dict(zip(self._keys, [*self._table.values(row), *values], strict=True)))
        self._file.write(as_utf8(line + "\n"))


class PlainWriter(TableWriter):
    """An output with a text on each line, and no added columns."""

    def write(self, row: Row, values: Sequence[Value]) -> None:
        (text,) = self._table.cells(row)
        if "\n" in text or "\r" in text:
            raise InputError(
                f"{self._table.where(row)}: the text has a line break, so plain text cannot hold it. "
                "Write a table such as .csv."
            )
        self._file.write(as_utf8(text + "\n"))
