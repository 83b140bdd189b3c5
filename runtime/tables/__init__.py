"""Streamed reading and writing of tables: CSV, TSV, JSON Lines, plain text, Parquet and xlsx."""

from paracade.tables.choosing import only_text_column
from paracade.tables.corpus import Corpus, open_corpus
from paracade.tables.destination import as_utf8, is_stream, open_destination
from paracade.tables.formats import FORMATS, format_of_name
from paracade.tables.new import NEW_ROW, NewTable
from paracade.tables.output import write_table
from paracade.tables.reader import open_table, table_of
from paracade.tables.source import Source, open_source
from paracade.tables.table import Column, Row, Table
from paracade.tables.writer import TableWriter

__all__ = [
    "FORMATS",
    "NEW_ROW",
    "Column",
    "Corpus",
    "NewTable",
    "Row",
    "Source",
    "Table",
    "TableWriter",
    "as_utf8",
    "format_of_name",
    "is_stream",
    "only_text_column",
    "open_corpus",
    "open_destination",
    "open_source",
    "open_table",
    "table_of",
    "write_table",
]
