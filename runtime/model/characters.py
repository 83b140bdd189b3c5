"""Judges by its characters what the network cannot read: other scripts, emoji and bare punctuation."""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paracade.featurizer_ext import kernels

#: Texts that share this much of their characters, in order, score exactly the model's threshold.
_MATCHING_SHARE = 0.9
_STEEPNESS = 40
_BEST = 0.99
#: Emoji are decoration unless they are this share of a text's words, as in "this film was 👎".
_EMOJI_SHARE = 0.2
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_ASCII_WORD = re.compile("[a-z0-9]+")
_NUMBER = re.compile(r"\d+")
_REPEAT = re.compile(r"(\W)\1+")


class Reading(NamedTuple):
    """What the network cannot read of one normalised text."""

    letters: str = ""
    symbols: str = ""
    #: Too little is left for the network to judge.
    unreadable: bool = False


def read(text: str) -> Reading:
    words = _ASCII_WORD.findall(text)
    rest = [] if text.isascii() else _NOT_ASCII.findall(text)
    letters = "".join(char for char in rest if _category(char) == "L")
    symbols = _REPEAT.sub(r"\1", "".join(char for char in rest if _category(char) == "S"))
    telling = len(symbols) >= _EMOJI_SHARE * (len(words) + len(symbols))
    # A Chinese character says about as much as three letters do.
    weight = sum(3 if char >= "\u2e80" else 1 for char in letters)
    return Reading(letters, symbols if telling else "", weight >= sum(map(len, words)))


def parts_to_compare(a: str, b: str, reading_a: Reading, reading_b: Reading) -> tuple[str, str] | None:
    """The characters whose likeness limits the pair's score, if there are any."""
    if reading_a.unreadable or reading_b.unreadable:
        return _essence(a), _essence(b)
    if reading_a.letters and reading_b.letters and reading_a.letters != reading_b.letters:
        return reading_a.letters, reading_b.letters
    if reading_a.symbols and reading_b.symbols and set(reading_a.symbols) != set(reading_b.symbols):
        return reading_a.symbols, reading_b.symbols
    return None


def score_by_characters(pairs: Sequence[tuple[str, str]], threshold: float) -> NDArray[np.float32]:
    shares = subsequence_shares(pairs) * [0.5 if _numbers_changed(a, b) else 1 for a, b in pairs]
    middle = min(threshold, _BEST)
    logits = math.log(middle / (1 - middle)) + _STEEPNESS * (shares - _MATCHING_SHARE)
    scores: NDArray[np.float32] = np.minimum(1 / (1 + np.exp(-logits)), _BEST).astype(np.float32)
    return scores


def subsequence_shares(pairs: Sequence[tuple[str, str]]) -> NDArray[np.float64]:
    """How much of the longer text each pair's longest common subsequence covers."""
    left = np.arange(0, 2 * len(pairs), 2, dtype=np.int64)
    common = kernels.subsequence_lengths(
        kernels.Texts([text for pair in pairs for text in pair]), left, left + 1
    )
    return common / np.array([max(len(a), len(b), 1) for a, b in pairs], np.float64)


def _essence(text: str) -> str:
    """The text without spaces, repeated marks, and punctuation that stands beside something else."""
    text = _REPEAT.sub(r"\1", text.replace(" ", ""))
    return "".join(char for char in text if _category(char) != "P") or text


def _numbers_changed(a: str, b: str) -> bool:
    numbers_a, numbers_b = _NUMBER.findall(a), _NUMBER.findall(b)
    return bool(numbers_a and numbers_b) and numbers_a != numbers_b


@lru_cache(4096)
def _category(char: str) -> str:
    """Unicode's major category. Marks count as letters, and the unassigned (new emoji) as symbols."""
    major = unicodedata.category(char)[0]
    return {"M": "L", "N": "L", "C": "S"}.get(major, major)
