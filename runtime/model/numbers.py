"""Limits the score of a pair with a changed number, for a model that reads whole words.

To such a model "55821" or "3.11" is a word of several pieces, as a spammer's random code is, and it can
pass it over. So the pair must also match with small numbers in their place.
"""

import re
from itertools import count

import numpy as np
from numpy.typing import NDArray

from paracade.analysed import Analysed, Positions
from paracade.features.groups import Contrast
from paracade.model.caps import LOWEST, Rescorer
from paracade.text import Normalised

# With a unit after it, as in "16gb", or a few letters before it, as in "ba249".
_NUMBER = re.compile(r"\b(?:[a-z]{1,3}(?=\d\d+\b))?(\d+(?:[.,]\d+)*)[a-z]{0,3}\b")
_SMALL = re.compile(r"\d\d?")


def cap(
    analysed: Analysed, left: Positions, right: Positions, scores: NDArray[np.float32], rescore: Rescorer
) -> None:
    plain = {}
    for pair in Contrast.changed_numbers(analysed.texts, left, right).tolist():
        texts = sorted(analysed.normalised[side[pair]] for side in (left, right))
        if scores[pair] > LOWEST and (small := _with_small_numbers(*texts)) != texts:
            plain[pair] = small
    if plain:
        caps = rescore([pair[side] for side in (0, 1) for pair in plain.values()])
        scores[list(plain)] = np.minimum(scores[list(plain)], np.maximum(caps, LOWEST))


def _with_small_numbers(a: Normalised, b: Normalised) -> list[Normalised]:
    in_a, in_b = ({found[1].replace(",", "") for found in _NUMBER.finditer(text.text)} for text in (a, b))
    unused = (str(number) for number in count(7, 5) if str(number) not in in_a | in_b)

    def rewrite(text: Normalised, shared: set[str], small: str) -> Normalised:
        def shrink(found: re.Match[str]) -> str:
            return found[0] if found[1].replace(",", "") in shared or _SMALL.fullmatch(found[0]) else small

        shrunk = _NUMBER.sub(shrink, text.text)
        return text if shrunk == text.text else Normalised(shrunk, topic=text.topic)

    return [rewrite(a, in_b, next(unused)), rewrite(b, in_a, next(unused))]
