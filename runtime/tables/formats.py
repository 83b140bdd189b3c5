"""The table formats, and how a file's name or first lines tell them apart."""

import csv
import re
from pathlib import Path

from paracade.tables.table import fold

BINARY_FORMATS = ("parquet", "xlsx")
FORMATS = ("csv", "tsv", "jsonl", "text", *BINARY_FORMATS)
EXTENSIONS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".txt": "text",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
}
DELIMITERS = ",;\t|"

# An array counts too, so that it is refused as JSON and not misread as a CSV header.
_JSON_OPENING = re.compile(r'\s*(\{|\[\s*([{\["]|$))')
_JSON_RECORD = re.compile(r'\s*\[?\s*\{\s*["}]|\s*[\[{]\s*$')


def is_gzip_name(path: str | Path) -> bool:
    return Path(path).name.lower().endswith(".gz")


def format_of_name(path: str | Path) -> str | None:
    format = EXTENSIONS.get(Path(Path(path).name.lower().removesuffix(".gz")).suffix)
    return None if format in BINARY_FORMATS and is_gzip_name(path) else format


def format_of_line(line: str) -> str:
    if _JSON_OPENING.match(line):
        return "jsonl"
    return "tsv" if "\t" in line else "csv"


def is_plain_text(head: list[str], named_txt: bool, column: str | None) -> bool:
    """Whether lines that may be a table are a text each. `column` is the one that the user asked for."""
    if _JSON_RECORD.match(head[0]):
        return False
    if column is not None:
        return fold(column) == "text" and not names_column(head[0], column)
    if named_txt:
        return True
    # The last record may be cut short.
    readers = (csv.reader(head, delimiter=delimiter) for delimiter in DELIMITERS)
    widths = ([len(cells) for cells in reader if cells] for reader in readers)
    return not any(found[0] > 1 and len(set(found[: max(len(found) - 1, 2)])) == 1 for found in widths)


def names_column(line: str, name: str) -> bool:
    return fold(name) in (fold(cell).strip('"') for cell in re.split(f"[{DELIMITERS}]", line))
