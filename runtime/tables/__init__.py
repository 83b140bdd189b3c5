"""Streamed reading and writing of CSV, TSV and JSON Lines, plain or gzipped."""

from paracade.tables.formats import FORMATS
from paracade.tables.reader import open_table
from paracade.tables.table import Column, Row, Table
from paracade.tables.writer import TableWriter, write_table

__all__ = ["FORMATS", "Column", "Row", "Table", "TableWriter", "open_table", "write_table"]
