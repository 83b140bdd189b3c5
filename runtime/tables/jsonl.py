"""JSON Lines tables."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

from paracade.errors import InputError
from paracade.tables.source import Source
from paracade.tables.table import Column, Row, Table


class _Number(str):
    """A JSON number as it was spelled, so that 1.10 and integers of any size survive."""

    __slots__ = ()


_decode = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number).decode
to_json = json.JSONEncoder(ensure_ascii=False).encode


class JsonLinesTable(Table):
    def __init__(self, source: Source) -> None:
        super().__init__(source, "jsonl")
        rows = self._read()
        first = next(rows)
        self.columns = list(first.values)
        self._keys = frozenset(self.columns)
        self._rows = chain([first], rows)

    def __iter__(self) -> Iterator[Row]:
        return self._rows

    def text(self, row: Row, column: Column) -> str | None:
        value = row.values.get(column)
        if type(value) is str:
            return value
        if isinstance(value, list | dict):
            raise InputError(
                f"{self.name}, line {row.line}: {column!r} holds {_spell(value)[:80]}, which is not text. "
                "Choose a key that holds strings."
            )
        return None if value is None or value == "NaN" else _spell(value)

    def cells(self, row: Row) -> list[str]:
        if not self._keys.issuperset(row.values):
            key = next(key for key in row.values if key not in self._keys)
            raise InputError(
                f"{self.name}, line {row.line}: the key {key!r} is not in the first record, so CSV or TSV "
                "output has no column for it. Write to a .jsonl file, or add the key to the first record."
            )
        values = map(row.values.get, self.columns)
        return [
            value if isinstance(value, str) else "" if value is None else _spell(value) for value in values
        ]

    def _handle(self, position: int) -> Column:
        return self.columns[position]

    def _read(self) -> Iterator[Row]:
        for number, line in enumerate(self._source.lines, self._source.first_line):
            # Joining files leaves their byte-order marks at the start of later lines.
            source = line.strip("\ufeff \t\r\n")
            if source:
                yield Row(number, self._parse(source, number), source)

    def _parse(self, source: str, number: int) -> dict[str, Any]:
        try:
            record = _decode(source)
        except json.JSONDecodeError as error:
            fault = f"is not valid JSON ({error.msg}: column {error.colno})"
        except RecursionError:
            fault = "is nested too deeply"
        else:
            if isinstance(record, dict):
                return record
            fault = "is not a JSON object"
        if source.startswith("["):
            fault = "starts a JSON array, not a JSON object"
        raise InputError(
            f"{self.name}, line {number}: {source[:80]!r} {fault}. "
            "Put one whole {...} object on each line, or name another format with --input-format."
        )


def _spell(value: Any) -> str:
    """A parsed value as JSON again."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{to_json(key)}: {_spell(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_spell, value)) + "]"
    return str(value) if isinstance(value, _Number) else to_json(value)
