"""Undoes the disguises that normalising must keep."""

import re

from paracade.featurizer_ext.kernels import disguised_span

_LETTERS = str.maketrans("01345789@$!€", "oieastbgasie")
# Letters with digits or signs among them, but no amount, ordinal or name with a serial number.
_STAND_INS = re.compile(
    r"(?<![\w@$!€])(?=[^a-z\s]{0,2}[a-z])(?![a-z]++(?:\d{3,}|!*)(?![\w@$!€]))"
    r"(?![$€]?\d+(?:st|nd|rd|th|am|pm|k[gm]?|[mg]b|[a-z])\b)"
    r"[a-z01345789@$](?>(?:[a-z01345789@$€]|!(?=[a-z])){2,})(?![\w@$])"
)
_SPACED = re.compile(r"\b(?<!')(?:[a-z][ .*-]){2,}[a-z]\b(?!')")
_STRETCHED = re.compile(r"([a-z])\1\1+")
# These rule out most texts at a fraction of the cost.
_MAY_STAND_IN = re.compile(r"[01345789@$!€](?:[a-z]|(?<=[a-z][^!]))")
_MAY_BE_SPACED = re.compile(r"[ .*-][a-z][ .*-][a-z]\b")


def undisguise(text: str) -> str:
    """So "fr33", "f r e e" and "freeee" are all "free"."""
    start, end = disguised_span(text)
    return text[:start] + _undisguise(text[start:end]) + text[end:] if end else text


def _undisguise(text: str) -> str:
    if _MAY_STAND_IN.search(text):
        text = _STAND_INS.sub(lambda word: word[0].replace("11", "ll").translate(_LETTERS), text)
    return _STRETCHED.sub(lambda run: run[0][:2], join_spaced(text))


def join_spaced(text: str) -> str:
    return _SPACED.sub(lambda word: word[0][::2], text) if _MAY_BE_SPACED.search(text) else text
