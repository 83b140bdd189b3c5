"""Opens a table of any format."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from paracade.errors import InputError
from paracade.tables.delimited import DelimitedTable
from paracade.tables.formats import FORMATS, format_of_line, format_of_name
from paracade.tables.jsonl import JsonLinesTable
from paracade.tables.source import Source, open_source
from paracade.tables.table import Table


@contextmanager
def open_table(path: str | Path, *, format: str | None = None, encoding: str = "utf-8") -> Iterator[Table]:
    """Open a file, or stdin for "-". With no `format`, the extension decides, or else the first line."""
    if format is not None and format not in FORMATS:
        raise InputError(
            f"{format!r} is not a table format. Give --input-format one of {', '.join(FORMATS)}."
        )
    with open_source(path, encoding) as source:
        yield table_of(source, format or format_of_name(path) or format_of_line(source.head[0]))


def table_of(source: Source, format: str) -> Table:
    return JsonLinesTable(source) if format == "jsonl" else DelimitedTable(source, format)
