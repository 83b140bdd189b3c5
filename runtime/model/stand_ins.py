"""Limits the score of a pair with a changed number or name, for a model that reads whole words.

To such a model "55821" or "ansible" is a word of several pieces, as a spammer's random code is, and it can
pass it over. So the pair must also match with a small number, or a common noun, in its place.
"""

import re
from itertools import count
from typing import cast

import numpy as np
from numpy.typing import NDArray

from paracade.analysed import Analysed, Positions
from paracade.embedders.words import WordEmbedding
from paracade.features.groups import Contrast
from paracade.featurizer_ext import kernels
from paracade.model.caps import LOWEST, Rescorer
from paracade.text import Normalised

# With a unit after it, as in "16gb", or a few letters before it, as in "ba249".
_NUMBER = re.compile(r"\b(?:[a-z]{1,3}(?=\d\d+\b))?(\d+(?:[.,]\d+)*)[a-z]{0,3}\b")
_SMALL = re.compile(r"\d\d?")
# A random code seldom has a vowel in every five letters.
_SAYABLE = re.compile(r"(?:[^aeiouy]{0,4}[aeiouy])+[^aeiouy]{0,4}")
_NOUNS = "paris", "coffee"


def cap(
    analysed: Analysed, left: Positions, right: Positions, scores: NDArray[np.float32], rescore: Rescorer
) -> None:
    likely = (scores > LOWEST).nonzero()[0]
    if not len(likely):
        return
    left, right, texts = left[likely], right[likely], analysed.prepared
    plain = {}
    for pair, *spans in kernels.rare_words(cast(WordEmbedding, analysed.embedding).lexemes, left, right):
        sides = sorted(zip((texts[left[pair]], texts[right[pair]]), spans, strict=True))
        if all(_SAYABLE.fullmatch(text.text, *span) for text, span in sides):
            plain[pair] = [_with_noun(*side, noun) for side, noun in zip(sides, _NOUNS, strict=True)]
    for pair in Contrast.changed_numbers(analysed.texts, left, right).tolist():
        given = plain.get(pair) or sorted((texts[left[pair]], texts[right[pair]]))
        if (small := _with_small_numbers(*given)) != given:
            plain[pair] = small
    if plain:
        at, caps = likely[list(plain)], rescore([pair[side] for side in (0, 1) for pair in plain.values()])
        scores[at] = np.minimum(scores[at], np.maximum(caps, LOWEST))


def _with_noun(text: Normalised, span: tuple[int, int], noun: str) -> Normalised:
    return Normalised(text.text[: span[0]] + noun + text.text[span[1] :], topic=text.topic)


def _with_small_numbers(a: Normalised, b: Normalised) -> list[Normalised]:
    in_a, in_b = ({found[1].replace(",", "") for found in _NUMBER.finditer(text.text)} for text in (a, b))
    unused = (str(number) for number in count(7, 5) if str(number) not in in_a | in_b)

    def rewrite(text: Normalised, shared: set[str], small: str) -> Normalised:
        def shrink(found: re.Match[str]) -> str:
            return found[0] if found[1].replace(",", "") in shared or _SMALL.fullmatch(found[0]) else small

        shrunk = _NUMBER.sub(shrink, text.text)
        return text if shrunk == text.text else Normalised(shrunk, topic=text.topic)

    return [rewrite(a, in_b, next(unused)), rewrite(b, in_a, next(unused))]
