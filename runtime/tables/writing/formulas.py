"""Finds the cells that a spreadsheet would run."""

import re

# Some spreadsheets trim a cell before they read it, and some take the full-width signs for these.
_OPENING = re.compile(r"[\s\x00-\x1f\ufeff]*+([-+=@\uff0d\uff0b\uff1d\uff20])")
_ASCII_SIGNS = str.maketrans("\uff0d\uff0b\uff1d\uff20", "-+=@")
_LONGEST_FORMULA = 8192

_OPERATOR = r"[-+*/^&=<>,;:]"
_CELL = r"\$?[A-Za-z]{1,3}\$?\d{1,7}(?!\w)"
_NUMBER = r"(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_SHEET = r"(?:'[^']*+'|[\w.\[\]]++)[!#]"
_OPERAND = rf"""(?>{_SHEET}[\w$.]++|{_CELL}|{_NUMBER}|"[^"]*+"(?:"[^"]*+")*|\{{[^{{}}]*+\}}|TRUE|FALSE)"""
_TERM = rf"[-+(\s]*+{_OPERAND}[%)\s]*+"

# A function call such as SUM( or LOG10(, or a DDE link such as app|'topic'!item.
_CALL_OR_LINK = re.compile(r"[A-Za-z]\d{0,3}\(|\|\s*'[^']*'\s*!|\|[^\s|!]+!\w")
# A call with a space before its bracket. "@ann (see above)" has only words there.
_SPACED_CALL = re.compile(
    rf"(?:^@|\(|{_OPERATOR})\s*+[A-Za-z_][\w.]*+\s++\((?P<arguments>[\w\s',.?!\u2019-]*+(?=\)))?"
)
_CAPITALS_CALL = re.compile(r"[-+]\s*+[A-Z][A-Z\d.]++\s++\(")
_REFERENCE = re.compile(rf"(?<!\w){_CELL}")
_WORD = re.compile(r"[^\W\d]{2}")
# A handle such as @ann12 is also the name of a cell, so @ needs an operator.
_CALCULATION = re.compile(rf"(?:(?=[-+])|@(?=.*{_OPERATOR})){_TERM}(?:{_OPERATOR}[=>]?{_TERM})*", re.DOTALL)
# With any separators, so also a phone number with spaces, a time zone's offset or a list of numbers.
_PLAIN_NUMBER = re.compile(r"[-+][\d\s.,:]++(?:[eE][-+]?\d++)?\s*+%?\s*+")


def is_formula(cell: str) -> bool:
    opening = _OPENING.match(cell)
    if opening is None:
        return False
    text = opening[1].translate(_ASCII_SIGNS) + cell[opening.end() :]
    return text[0] == "=" or _has_call(text) or _is_calculation(text)


def _has_call(text: str) -> bool:
    if "(" not in text and "|" not in text:
        return False
    if _CALL_OR_LINK.search(text) or _CAPITALS_CALL.match(text):
        return True
    return not all(_is_remark(call["arguments"] or "") for call in _SPACED_CALL.finditer(text))


def _is_remark(bracketed: str) -> bool:
    return bool(_WORD.search(bracketed)) and not _REFERENCE.search(bracketed)


def _is_calculation(text: str) -> bool:
    if len(text) > _LONGEST_FORMULA or _PLAIN_NUMBER.fullmatch(text):
        return False
    return _CALCULATION.fullmatch(text) is not None
