"""A very long word, such as a key or a hash, misleads a model that reads whole words.

It is the sum of so many pieces that it outweighs its text, and is close to every other.
"""

import re
from functools import partial

import numpy as np

from paracade.scoring.batch import BELOW_ONE, PairBatch
from paracade.scoring.rules.base import Onward, Rule, Ruling
from paracade.scoring.rules.characters import score_by_characters
from paracade.text.analysed import Analysed

_LONGEST = 32
_KEPT = 8
_PART = r"(?:[a-z0-9]|(?<=\d)[.,](?=\d)|(?<=[a-z])'(?=[a-z]))"
_LONG_WORD = re.compile(rf"({_PART}{{{_KEPT}}}){_PART}{{{_LONGEST + 1 - _KEPT},}}")


class LongWords(Rule):
    """The tiers read each long word's start, and the characters of those that differ limit their score."""

    name, version = "long_words", 1

    def trigger(self) -> dict[str, int]:
        return {"unspaced_run": _LONGEST + 1}

    def applies(self, analysed: Analysed, i: int, j: int) -> bool:
        return _has_long_word(analysed.strings[i]) or _has_long_word(analysed.strings[j])

    def judge(self, pairs: PairBatch, onward: Onward) -> Ruling:
        scores = onward(pairs.rewritten(self.setup.featurizer, partial(_LONG_WORD.sub, r"\1")))
        for row, (a, b) in enumerate(pairs.texts()):
            only_a = _unshared_long_words(a.text, b.text)
            only_b = _unshared_long_words(b.text, a.text)
            if only_a and only_b:
                scores[row] = min(scores[row], self._by_characters(only_a, only_b))
            elif only_a or only_b:
                # It may be the other text's words run together.
                scores[row] = self._by_characters(a.text.replace(" ", ""), b.text.replace(" ", ""))
        return Ruling(np.minimum(scores, BELOW_ONE), settled=True)

    def _by_characters(self, a: str, b: str) -> float:
        return float(score_by_characters([(a, b)], self.setup.model.manifest.threshold)[0])


def _has_long_word(text: str) -> bool:
    """The pattern is slow, so it is spared the short runs."""
    return any(len(run) > _LONGEST and _LONG_WORD.search(run) for run in text.split(" "))


def _unshared_long_words(text: str, other: str) -> str:
    shared = {word[0] for word in _LONG_WORD.finditer(other)}
    return "".join(dict.fromkeys(word[0] for word in _LONG_WORD.finditer(text) if word[0] not in shared))
