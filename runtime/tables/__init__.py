"""Streamed reading and writing of CSV, TSV and JSON Lines, plain or gzipped."""

from paracade.tables.destination import is_stream
from paracade.tables.formats import FORMATS
from paracade.tables.new import NewTable, new_table
from paracade.tables.reader import open_table, table_of
from paracade.tables.source import Source, open_source
from paracade.tables.table import Column, Row, Table
from paracade.tables.writer import TableWriter, write_table

__all__ = [
    "FORMATS",
    "Column",
    "NewTable",
    "Row",
    "Source",
    "Table",
    "TableWriter",
    "is_stream",
    "new_table",
    "open_source",
    "open_table",
    "table_of",
    "write_table",
]
