"""Compares two texts that the model cannot read. A difference changes the meaning unless it is known not to.

A change here needs a new version of the rule `other_languages`.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice
from typing import NamedTuple, Self

from paracade.text import foreign_words
from paracade.text.sentences import UNSPACED
from paracade.text.slips import is_slip, without_optional_marks

_MARKS = "\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670\u0900-\u0963\u0970-\u0dff"
_LIGHT = foreign_words.LIGHT_WORDS | frozenset(foreign_words.INNER_LIGHT_WORDS)
_INNER_LIGHT = "|".join(sorted(foreign_words.INNER_LIGHT_WORDS, key=len, reverse=True))
_WORD = re.compile(
    r"(?:(?<![a-z\d])-(?=\d))?(?:[a-z\d]|(?<=\d)[.:/](?=\d))+"
    rf"|(?=[{UNSPACED}])(?:{_INNER_LIGHT}|[^・။၊។])"
    rf"|(?:[^\W\d_a-z{UNSPACED}]|[{_MARKS}])+"
    r"|[$%<>¢-¥٪₠-₿≠≤≥]|(?<=[a-z\d])[+#]"
)
_PAUSE = re.compile(r"[,.!?;()|…、。،؟؛।]| - ")
_VARIANT = re.compile("|".join(sorted(foreign_words.VARIANTS, key=len, reverse=True)))
_DIGIT = re.compile(r"\d")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}([., ٬])\d{3}(?:\1\d{3})*(?!\d)")
_DECIMAL_MARK = re.compile(r"(?<=\d)[,٫](?=\d)")
_LONG_LAST_VOWEL = re.compile("ー+(?![ァ-ヺー])")
# After a vowel, Hindi writes either nasal mark. After a consonant they make different words.
_CHANDRABINDU = re.compile("(?<![\u0915-\u0939])\u0901")
_DIGITS = re.compile(r"-?\d+(?:[.:/]\d+)*")
_INNER_NEGATION = re.compile("|".join(foreign_words.INNER_NEGATIONS))
_HAN = re.compile("[\u4e00-\u9fff]+")
# A reference number, letters among digits, or a run that cannot be pronounced.
_CODE = re.compile(r"\d{5,}|(?=.*\d)[a-z][a-z\d]{3,}|\d+[a-z]+\d[a-z\d]*|[b-df-hj-np-tv-xz]{4,}|[a-z]{33,}")
_LAUGHTER = re.compile("[ᄀ-ᇿ]+|(?:ха|ах){2,}х?|ه{3,}|ח{3,}|w{2,}|k{3,}|(?:[hj][ae]){2,}h?")
#: Chinese has few negations, all of which are listed. So up to this share of other characters may be added.
_FREE_HAN_SHARE = 0.1
#: What each changed word costs, in letters, where it is a slip or a word that says little.
_SLIP_COST, _LIGHT_COST = 1, 2


class Words(NamedTuple):
    """A text without its punctuation and emoji. In a script without spaces, most characters are words."""

    words: list[str]
    #: What they were found in.
    text: str

    @classmethod
    def of(cls, text: str) -> Self:
        text = _plain(text)
        return cls(_WORD.findall(text), text)

    def has_pause_before(self, position: int) -> bool:
        """Whether that word comes after a mark such as a comma."""
        spans = [found.span() for found in islice(_WORD.finditer(self.text), position + 1)]
        if position >= len(spans):
            return False
        end = spans[position - 1][1] if position else 0
        return _PAUSE.search(self.text, end, spans[position][0]) is not None


class Likeness(NamedTuple):
    """How two texts differ."""

    #: Every difference is of a harmless kind.
    is_harmless: bool
    #: How much of the longer text differs. A harmless difference counts for little.
    share: float


def compare_words(a: Words, b: Words) -> Likeness:
    a, b = sorted((a, b))
    is_harmless = True
    total = 0
    for span_a, span_b in _differences(a.words, b.words):
        cost = _harmless_cost(a, b, span_a, span_b)
        is_harmless &= cost is not None
        total += max(size_of(a.words[span_a]), size_of(b.words[span_b])) if cost is None else cost
    return Likeness(is_harmless, min(total / max(size_of(a.words), size_of(b.words), 1), 1))


def differing_words(a: Words, b: Words) -> Iterator[list[str]]:
    """Each run of words that one text has and the other lacks."""
    for span_a, span_b in _differences(a.words, b.words):
        yield from (a.words[span_a], b.words[span_b])


def negates(words: Sequence[str]) -> bool:
    """Whether one is a listed negation."""
    rest = [word for word in words if word not in _LIGHT]
    return not foreign_words.NEGATIONS.isdisjoint(rest) or bool(_INNER_NEGATION.search("".join(rest)))


def weightless_words() -> set[str]:
    """The light words, and each character that may be part of one or be read as another."""
    spellings = (*foreign_words.INNER_LIGHT_WORDS, *foreign_words.VARIANTS, *foreign_words.VARIANTS.values())
    return {*_LIGHT, *"".join(spellings), "ー"}


def size_of(words: Sequence[str]) -> int:
    """In letters. A Chinese character says about as much as three do."""
    return sum(len(word) * (3 if word >= "\u2e80" else 1) for word in words)


def _plain(text: str) -> str:
    if not text.isascii():
        text = _VARIANT.sub(lambda found: foreign_words.VARIANTS[found[0]], text)
        text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)
        text = _CHANDRABINDU.sub("\u0902", _LONG_LAST_VOWEL.sub("", text))
    if not _DIGIT.search(text):
        return text
    text = _THOUSANDS.sub(lambda number: number[0].replace(number[1], ""), text)
    return _DECIMAL_MARK.sub(".", text)


def _differences(a: list[str], b: list[str]) -> Iterator[tuple[slice, slice]]:
    # Imported here to keep it out of the start-up time.
    from rapidfuzz.distance import Indel

    for is_equal, run in groupby(Indel.opcodes(a, b), lambda block: block.tag == "equal"):
        if not is_equal:
            blocks = list(run)
            first, last = blocks[0], blocks[-1]
            yield slice(first.src_start, last.src_end), slice(first.dest_start, last.dest_end)


def _harmless_cost(a: Words, b: Words, span_a: slice, span_b: slice) -> int | None:
    """None if the difference may change the meaning."""
    for own, span, others in ((a, span_a, b.words[span_b]), (b, span_b, a.words[span_a])):
        words = own.words[span]
        if _are_respelled(words, others):
            return _SLIP_COST * len(words)
        weighty = [word for word in words if not _is_light(word)]
        lightened = [weighty, _without_light_ends(words, others)] if len(weighty) < len(words) else []
        for rest in lightened:
            if _are_respelled(rest, others):
                return _LIGHT_COST * (len(words) - len(rest)) + _SLIP_COST * len(rest)
        if not others:
            return _addition_cost(own, span)
    return None


def _without_light_ends(words: list[str], others: list[str]) -> list[str]:
    """As many words as the others, if those before or those after them are all light."""
    spare = len(words) - len(others)
    if spare > 0 and all(map(_is_light, words[:spare])):
        return words[spare:]
    return words[: len(others)] if all(map(_is_light, words[len(others) :])) else words


def _are_respelled(a: list[str], b: list[str]) -> bool:
    """The same but for spaces, or word for word but for slips."""
    if "".join(a) == "".join(b):
        return _DIGITS.findall(" ".join(a)) == _DIGITS.findall(" ".join(b))
    return len(a) == len(b) and all(map(is_slip, a, b))


@lru_cache(maxsize=2**14)
def _is_light(word: str) -> bool:
    return word in _LIGHT or without_optional_marks(word) in _LIGHT or bool(_LAUGHTER.fullmatch(word))


def _addition_cost(text: Words, span: slice) -> int | None:
    added = text.words[span]
    rest = text.words[: span.start] + text.words[span.stop :]
    if added == rest:
        return _LIGHT_COST
    if negates(added):
        return None
    weighty = [word for word in added if not _is_light(word)]
    opens, closes = span.start == 0, span.stop == len(text.words)
    if (opens or closes) and all(_is_stray(word, rest) for word in weighty):
        return _LIGHT_COST * len(added)
    if (opens and text.has_pause_before(span.stop)) or (closes and text.has_pause_before(span.start)):
        return size_of(added)
    letters = "".join(weighty)
    if _HAN.fullmatch(letters) and len(letters) <= _FREE_HAN_SHARE * len(rest):
        return None if any(map(_is_numeral, letters)) else size_of(added)
    return None


def _is_stray(word: str, rest: list[str]) -> bool:
    """A code, or a word in Latin letters in a text that has none, or the reverse."""
    if _CODE.fullmatch(word):
        return True
    return word.isalpha() and all(other.isascii() != word.isascii() for other in rest if other.isalpha())


def _is_numeral(char: str) -> bool:
    return char in foreign_words.NUMERALS or unicodedata.numeric(char, None) is not None
