"""Reads and writes Parquet."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from typing import Any, BinaryIO

from paracade.errors import InputError
from paracade.extras import needs_extra
from paracade.tables.table import Column, Row, Table, distinct_names
from paracade.tables.values import as_cell, as_text, with_numbers
from paracade.tables.writer import TableWriter, Value

with needs_extra("parquet"):
    import pyarrow as pa
    import pyarrow.parquet as pq

_READ_ROWS = 8192
_WRITE_ROWS = 65_536
_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_MISFITS = (pa.ArrowException, OverflowError, TypeError, UnicodeError)


class _Batch(dict[Column, list[Any]]):
    """Turns a column into Python values when it is first read."""

    def __init__(self, arrow: Any) -> None:
        self.arrow = arrow

    def __missing__(self, position: Column) -> list[Any]:
        column = self.arrow.column(position)
        if getattr(column.type, "unit", None) == "ns":
            try:
                column = column.cast(_in_microseconds(column.type))
            except pa.ArrowInvalid:
                # Python's own types stop at microseconds.
                column = column.cast(pa.string())
        self[position] = column.to_pylist()
        return self[position]


class ParquetTable(Table):
    format = "parquet"

    def __init__(self, file: BinaryIO, name: str) -> None:
        self.name, self._read = name, 0.0
        self.size = file.seek(0, io.SEEK_END)
        with self._reading():
            self._file = pq.ParquetFile(file)
        self.schema = self._file.schema_arrow
        self.columns = self.schema.names

    def __iter__(self) -> Iterator[Row]:
        done = 0
        with self._reading():
            for arrow in self._file.iter_batches(_READ_ROWS, use_threads=False):
                batch = _Batch(arrow)
                yield from (Row(done + at + 1, (batch, at)) for at in range(len(arrow)))
                done += len(arrow)
                self._read = done / self._file.metadata.num_rows

    def text(self, row: Row, column: Column) -> str | None:
        batch, at = row.values
        value = batch[column][at]
        if isinstance(value, list | dict | bytes):
            raise InputError(
                f"{self.where(row)}: {self.columns[int(column)]!r} holds {self.schema.field(column).type}, "
                "which is not text. Choose a column of strings."
            )
        return as_text(value)

    def values(self, row: Row) -> list[Any]:
        batch, at = row.values
        return [batch[column][at] for column in range(len(self.columns))]

    def position(self) -> int:
        return int(self._read * (self.size or 0))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError) as error:
            raise InputError(
                f"{self.name} is damaged, or is not Parquet ({error}). Copy it again, or name its format "
                "with --input-format."
            ) from None


class ParquetWriter(TableWriter):
    """Rows from Parquet files of one schema never leave Arrow, so they keep every type exactly."""

    def __init__(self, file: BinaryIO, table: Table, added: Mapping[str, type]) -> None:
        super().__init__(table, added)
        self._file, self._types = file, [_TYPES[kind] for kind in added.values()]
        self._rows: list[tuple[Row, Sequence[Value]]] = []
        self._writer: Any = None
        schemas = [getattr(part, "schema", None) for part in table.parts()]
        self._schema = schemas[0] if schemas[0] is not None and all(map(schemas[0].__eq__, schemas)) else None
        self._all_strings = all(part.format in ("csv", "tsv", "text") for part in table.parts())

    def write(self, row: Row, values: Sequence[Value]) -> None:
        self._rows.append((row, values))
        # The type of any other column is known only at its end.
        if len(self._rows) == _WRITE_ROWS and (self._schema is not None or self._all_strings):
            self._flush()

    def finish(self) -> None:
        if self._rows or self._writer is None:
            self._flush()
        self._writer.close()

    def abandon(self) -> None:
        # Left open, it would try to finish the file when it is collected.
        with suppress(Exception):
            self._writer.close()

    def _flush(self) -> None:
        rows = [row for row, _ in self._rows]
        arrow = self._inferred(rows) if self._schema is None else self._taken(rows)
        for at, (name, kind) in enumerate(zip(self.added, self._types, strict=True)):
            column = _typed([values[at] for _, values in self._rows], kind)
            arrow = arrow.append_column(name, column) if arrow.num_columns else pa.table({name: column})
        self._writer = self._writer or pq.ParquetWriter(self._file, arrow.schema)
        self._writer.write_table(arrow)
        self._rows = []

    def _taken(self, rows: list[Row]) -> Any:
        pieces = []
        for _, run in groupby(
            (self._table.origin(row)[1].values for row in rows), lambda place: id(place[0])
        ):
            batches, positions = zip(*run, strict=True)
            whole = len(positions) == positions[-1] - positions[0] + 1
            arrow = batches[0].arrow
            pieces.append(arrow.slice(positions[0], len(positions)) if whole else arrow.take(list(positions)))
        return pa.Table.from_batches(pieces, self._schema)

    def _inferred(self, rows: list[Row]) -> Any:
        values, names = list(map(self._table.values, rows)), distinct_names(self._table.columns)
        columns = {name: [row[at] for row in values] for at, name in enumerate(names)}
        return pa.table({name: self._array(name, column) for name, column in columns.items()})

    def _array(self, name: str, values: list[Any]) -> Any:
        if not self._all_strings:
            with suppress(*_MISFITS):
                array = pa.array(list(map(with_numbers, values)))
                # Arrow holds some things that Parquet cannot, such as an object with no keys.
                pq.write_table(pa.table([array[:1]], ["probe"]), io.BytesIO())
                return array
            self.as_text.append(name)
        return _typed([None if value is None else as_cell(value) for value in values], pa.string())


def _typed(values: list[Any], kind: Any) -> Any:
    try:
        return pa.array(values, kind)
    except UnicodeError:
        # UTF-8 cannot hold a lone surrogate, so it goes out as the escape that JSON brought it in as.
        return pa.array([text and text.encode("utf-8", "backslashreplace").decode() for text in values], kind)


def _in_microseconds(kind: Any) -> Any:
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    return pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")
