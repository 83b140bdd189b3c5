"""The table formats, and how a file's name or first line tells them apart."""

import re
from pathlib import Path

FORMATS = ("csv", "tsv", "jsonl")
EXTENSIONS = {".csv": "csv", ".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl"}

# An array counts too, so that it is refused as JSON and not misread as a CSV header.
_JSON_OPENING = re.compile(r'\s*(\{|\[\s*([{\["]|$))')


def is_gzip_name(path: str | Path) -> bool:
    return Path(path).name.lower().endswith(".gz")


def format_of_name(path: str | Path) -> str | None:
    return EXTENSIONS.get(Path(Path(path).name.lower().removesuffix(".gz")).suffix)


def format_of_line(line: str) -> str:
    if _JSON_OPENING.match(line):
        return "jsonl"
    return "tsv" if "\t" in line else "csv"
