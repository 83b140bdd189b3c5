"""An English model finds "ist angekommen" and "ist nicht angekommen" alike, so it is not asked."""

import math
import re
from functools import cache
from typing import TypeVar

import numpy as np

from paracade.featurizer_ext import kernels
from paracade.scoring.batch import PairBatch, Scores
from paracade.scoring.near_copies import (
    Likeness,
    Words,
    compare_words,
    differing_words,
    negates,
    weightless_words,
)
from paracade.scoring.rules.base import Onward, Rule, Ruling
from paracade.scoring.rules.characters import DISAPPROVING, unread
from paracade.text.analysed import Analysed, Positions
from paracade.text.language import ENGLISH
from paracade.text.profile import DOUBTFUL, FOREIGN, FOREIGN_PER_CHARACTER, english_profile, foreign_margin

#: A copy with harmless changes to this share of it scores exactly the model's threshold.
_MATCHING_SHARE = 0.42
_STEEPNESS = 12
_BEST = 0.99
#: With a change that may be of meaning, a pair scores at most this share of the threshold.
_SUSPECT_SHARE = 0.5
#: Beside more words than this, emoji are decoration. Texts that differ in more are no near copies.
_FEW_WORDS = 3
# One that is not Latin, nor a sign such as "²".
_OTHER_LETTER = re.compile(r"[^\W\d_\x00-\u036f\u2000-\u2e7f]")
_ASCII_WORD = re.compile("[a-z0-9]+")
_Share = TypeVar("_Share", float, Scores)


class OtherLanguages(Rule):
    """Texts that are not English match only as near copies, whose differences are all harmless."""

    name, version = "other_languages", 1
    sees_made_pairs = True
    knows_language = True

    def trigger(self) -> dict[str, int]:
        return {"other_script": 1, "foreignness": DOUBTFUL}

    def applies(self, analysed: Analysed, i: int, j: int) -> bool:
        a, b = analysed.strings[i], analysed.strings[j]
        return _are_foreign(a, b) or _foreign_parts_conflict(a, b)

    def judge(self, pairs: PairBatch, onward: Onward) -> Ruling:
        threshold = min(self.setup.model.manifest.threshold, _BEST)
        ceilings = np.full(len(pairs.left), _SUSPECT_SHARE * threshold, np.float32)
        settled = np.zeros(len(pairs.left), bool)
        for row, (a, b) in enumerate(pairs.texts()):
            if _are_foreign(a.text, b.text):
                ceilings[row] = _score(_likeness(a.text, b.text), threshold)
                settled[row] = True
        return Ruling(ceilings, settled)

    def estimate_misses(
        self, texts: tuple[str, ...], left: Positions, right: Positions, threshold: float, scores: Scores
    ) -> None:
        """A word that the other text lacks is harmless only in an aside, and that counts in full."""
        middle = min(self.setup.model.manifest.threshold, _BEST)
        if threshold <= _SUSPECT_SHARE * middle:
            return
        most = _MATCHING_SHARE + (_logit(middle) - _logit(min(threshold, _BEST))) / _STEEPNESS
        words, clauses = _unmatched().shares(texts, left, right).T
        is_miss = clauses > max(most, 0)
        scores[is_miss] = _suspect_score(words[is_miss], middle)

    def is_foreign(self, text: str) -> bool:
        return _is_other_script(text) or foreign_margin(text) >= 0


def has_foreign_negation(a: str, b: str) -> bool:
    """Whether two normalised texts are not English, and one has a listed negation that the other lacks."""
    if not _are_foreign(a, b):
        return False
    return any(negates(words) for words in differing_words(Words.of(a), Words.of(b)))


def _has_other_letter(text: str) -> bool:
    return not text.isascii() and _OTHER_LETTER.search(text) is not None


def _is_other_script(text: str) -> bool:
    return _has_other_letter(text) and unread(text).unreadable


def _are_foreign(a: str, b: str) -> bool:
    return foreign_margin(a) + foreign_margin(b) >= 0 or _is_other_script(a) or _is_other_script(b)


def _foreign_parts_conflict(a: str, b: str) -> bool:
    """For texts that are at least partly English: whether a word that is not may change the meaning."""
    if _has_other_letter(a) and _has_other_letter(b):
        return not _likeness(_ASCII_WORD.sub("", a), _ASCII_WORD.sub("", b)).is_harmless
    if len(set(_ASCII_WORD.findall(a)) ^ set(_ASCII_WORD.findall(b))) > _FEW_WORDS:
        return False
    foreignness = english_profile().foreignness
    less, more = sorted((foreignness(a), foreignness(b)))
    if more < DOUBTFUL and not _has_other_letter(a + b):
        return False
    unshared = (set(Words.of(a).words) ^ set(Words.of(b).words)).difference(ENGLISH.negations)
    foreign = [word for word in unshared if not word.isascii() or foreignness(word) >= DOUBTFUL]
    if foreign and less >= DOUBTFUL / 2:
        return not _likeness(a, b).is_harmless
    return any(negates([word]) for word in foreign)


def _likeness(a: str, b: str) -> Likeness:
    first, second = Words.of(a), Words.of(b)
    likeness = compare_words(first, second)
    if a.isascii() or b.isascii() or not likeness.is_harmless:
        return likeness
    emoji_a, emoji_b = unread(a).emoji, unread(b).emoji
    only_a, only_b = emoji_a - emoji_b, emoji_b - emoji_a
    opposed = only_a.isdisjoint(DISAPPROVING) != only_b.isdisjoint(DISAPPROVING)
    are_words = max(len(first.words), len(second.words)) <= _FEW_WORDS
    return likeness._replace(is_harmless=not (only_a and only_b and (opposed or are_words)))


def _score(likeness: Likeness, threshold: float) -> float:
    if not likeness.is_harmless:
        return _suspect_score(likeness.share, threshold)
    logit = _logit(threshold) + _STEEPNESS * (_MATCHING_SHARE - likeness.share)
    return min(1 / (1 + math.exp(-logit)), _BEST)


def _suspect_score(share: _Share, threshold: float) -> _Share:
    return _SUSPECT_SHARE * threshold * (1 - share) ** 2


def _logit(probability: float) -> float:
    return math.log(probability / (1 - probability))


@cache
def _unmatched() -> kernels.Unmatched:
    return kernels.Unmatched(weightless_words(), english_profile(), FOREIGN, FOREIGN_PER_CHARACTER)
