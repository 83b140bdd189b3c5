"""Finds the column of text when the user names none."""

import re
from itertools import islice
from typing import Any

from paracade.errors import InputError
from paracade.tables.table import Table

_SAMPLE_ROWS = 1000
_WORDY_SHARE = 0.2
# A word with no digit in it, which ids, dates and amounts lack; or a script that has no spaces, or an emoji.
_WORD = re.compile(r"(?<!\S)(?=[^\s\d]*+(?!\S))[\W_]*+[^\W\d_]|[\u0e00-\u1fff\u2600-\U0010ffff]")
_NOT_WORDS = frozenset(("true", "false", "null", "none", "nan", "na", "n/a"))


def only_text_column(table: Table, flag: str) -> str:
    """This reads the table's first rows."""
    if len(table.columns) == 1:
        return table.columns[0]
    rows = [table.values(row) for row in islice(table, _SAMPLE_ROWS)]
    texts = [name for at, name in enumerate(table.columns) if _holds_text([row[at] for row in rows])]
    if sum(bool(name.strip()) for name in table.columns) == 1 and (len(texts) != 1 or not texts[0].strip()):
        raise InputError(
            f"The header of {table.name} names only one of its {len(table.columns)} columns. If it is a "
            f"title, delete it; or else choose the column with {flag}."
        )
    # Text that spilled past the header leaves columns with no name.
    texts = [name for name in texts if name.strip()] or texts
    if len(texts) == 1:
        return texts[0]
    choices = ", ".join(map(repr, texts or table.columns))
    fault = f"has {len(texts)} columns of text" if texts else "has no column that is clearly text"
    raise InputError(f"{table.name} {fault}. Choose one with {flag}: {choices}.")


def _holds_text(values: list[Any]) -> bool:
    strings = [value for value in values if type(value) is str]
    filled = [text for text in map(str.strip, strings) if text and text.lower() not in _NOT_WORDS]
    return sum(bool(_WORD.search(text[:1000])) for text in filled) > _WORDY_SHARE * len(filled)
