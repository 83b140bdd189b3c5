"""Finds the stored texts that match a new one."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from paracade.index.mirror import Mirror, Slot
from paracade.index.readings import Reading
from paracade.search.matcher import Matcher
from paracade.search.screen import floor_for, promises
from paracade.text import Normalised

_NEIGHBOURS = 32
#: How many of the most promising are scored first. If half of those match, so may the rest.
_FIRST = 8
_LEAST_PROMISE = 0.85
#: In a scope this small, such as a blocklist, there is time to look further and to score with no promise.
_FEW_TEXTS, _NEIGHBOURS_OF_FEW = 2_000, 256
_NO_FLOOR = -(2**15)
_HASHTAG, _BARE_SHARE = re.compile(r" #\w+"), 0.7


def find(
    mirror: Mirror, matcher: Matcher, reading: Reading, scope: str | None, threshold: float, limit: int
) -> list[tuple[float, Slot]]:
    """Each matching text with its score, best first and then oldest first."""
    exact = mirror.exact(scope, reading.normalised)
    found = [] if exact is None else [(1.0, mirror[exact])]
    candidates = _candidates(mirror, matcher, reading, scope, max(limit, _NEIGHBOURS))
    text = Normalised(reading.normalised, cased=reading.cased)
    for batch in (candidates[:_FIRST], candidates[_FIRST:]):
        if not batch:
            break
        scores = matcher.scorer.score_texts(
            [text] * len(batch) + [Normalised(slot.text, cased=slot.cased) for slot in batch]
        )
        matched = np.flatnonzero(scores >= np.float32(threshold))
        found += [(float(scores[at]), batch[at]) for at in matched]
        if 2 * len(matched) < len(batch):
            break
    return sorted(found, key=lambda match: (-match[0], next(iter(match[1].entries))))


def _candidates(
    mirror: Mirror, matcher: Matcher, reading: Reading, scope: str | None, count: int
) -> list[Slot]:
    """The most promising first, without the exact copy."""
    if reading.vector is None:
        return []
    text = reading.normalised
    found = _neighbours(mirror, text, np.frombuffer(reading.vector, np.int8)[None], scope, count)
    # Added hashtags can outweigh a short text in its vector.
    if 0 < len(bare := _HASHTAG.sub("", text)) < _BARE_SHARE * len(text):
        found += _neighbours(mirror, bare, matcher.vectorise([bare]).directions, scope, count)
    ranked = {slot.text: slot for _, slot in sorted(found, key=lambda entry: -entry[0]) if slot.text != text}
    return list(ranked.values())[:count]


def _neighbours(
    mirror: Mirror, text: str, direction: NDArray[np.int8], scope: str | None, count: int
) -> list[tuple[float, Slot]]:
    """Those with enough promise, and their promise."""
    if (size := mirror.size(scope)) <= _FEW_TEXTS:
        least, floor, count = -math.inf, _NO_FLOOR, max(count, _NEIGHBOURS_OF_FEW)
    else:
        least, floor = _LEAST_PROMISE, floor_for(_LEAST_PROMISE)
    (rows,), (dots,) = mirror.nearest(scope, direction, min(count, size) + 1, floor)
    slots = [mirror[at] for at in rows[rows >= 0].tolist()]
    found = promises([text] * len(slots), [slot.text for slot in slots], dots[rows >= 0]).tolist()
    return [
        entry for entry in zip(found, slots, strict=True) if entry[0] >= least and entry[1].scope == scope
    ]
