"""Undoes the disguises that normalising must keep, for search and signals. The model sees the real text."""

import re

_LETTERS = str.maketrans("013457@$!€", "oieastasie")
# Letters with one or two digits or signs at a time among them, but no ordinal, time or unit.
_STAND_INS = re.compile(
    r"(?<![\w@$])(?=[a-z]*+[013457@$!€])(?!\d+(?:st|nd|rd|th|am|pm|k[gm]?|[mg]b|s)\b)"
    r"(?:[013457@$]{1,2}+(?=[a-z]{2}))?+[a-z]++(?:[013457@$!€]{1,2}+[a-z]++)*+[013457@$€]{0,2}+(?![\w@$])"
)
_SPACED = re.compile(r"\b(?<!')(?:[a-z][ .*-]){2,}[a-z]\b(?!')")
_STRETCHED = re.compile(r"([a-z])\1\1+")
# These rule out most texts at a fraction of the cost.
_MAY_STAND_IN = re.compile(r"[013457@$!€](?:[a-z]|(?<=[a-z][^!]))")
_MAY_BE_SPACED = re.compile(r"[ .*-][a-z][ .*-][a-z]\b")


def undisguise(text: str) -> str:
    """So "fr33", "f r e e" and "freeee" are all "free"."""
    if _MAY_STAND_IN.search(text):
        text = _STAND_INS.sub(lambda word: word[0].translate(_LETTERS), text)
    if _MAY_BE_SPACED.search(text):
        text = _SPACED.sub(lambda word: word[0][::2], text)
    return _STRETCHED.sub(lambda run: run[0][:2], text)
