"""Finds the stored texts that match a new one."""

import math

import numpy as np

from paracade.index.mirror import Mirror, Slot
from paracade.index.readings import Reading
from paracade.model.scorer import Scorer
from paracade.search.screen import floor_for, promises
from paracade.text import Normalised

_NEIGHBOURS = 32
#: How many of the most promising are scored first. If half of those match, so may the rest.
_FIRST = 8
_LEAST_PROMISE = 0.85
#: In a scope this small, such as a blocklist, there is time to look further and to score with no promise.
_FEW_TEXTS, _NEIGHBOURS_OF_FEW = 2_000, 256
_NO_FLOOR = -(2**15)


def find(
    mirror: Mirror, scorer: Scorer, reading: Reading, scope: str | None, threshold: float, limit: int
) -> list[tuple[float, Slot]]:
    """Each matching text with its score, best first and then oldest first."""
    exact = mirror.exact(scope, reading.normalised)
    found = [] if exact is None else [(1.0, mirror[exact])]
    candidates = _candidates(mirror, reading, scope, max(limit, _NEIGHBOURS))
    text = Normalised(reading.normalised, cased=reading.cased)
    for batch in (candidates[:_FIRST], candidates[_FIRST:]):
        if not batch:
            break
        scores = scorer.score_texts(
            [text] * len(batch) + [Normalised(slot.text, cased=slot.cased) for slot in batch]
        )
        matched = np.flatnonzero(scores >= np.float32(threshold))
        found += [(float(scores[at]), batch[at]) for at in matched]
        if 2 * len(matched) < len(batch):
            break
    return sorted(found, key=lambda match: (-match[0], next(iter(match[1].entries))))


def _candidates(mirror: Mirror, reading: Reading, scope: str | None, count: int) -> list[Slot]:
    """The most promising first, without the exact copy."""
    if reading.vector is None:
        return []
    text, size = reading.normalised, mirror.size(scope)
    if size <= _FEW_TEXTS:
        least, floor, looked_at = -math.inf, _NO_FLOOR, max(count, _NEIGHBOURS_OF_FEW)
    else:
        least, floor, looked_at = _LEAST_PROMISE, floor_for(_LEAST_PROMISE), count
    direction = np.frombuffer(reading.vector, np.int8)[None]
    (rows,), (dots,) = mirror.nearest(scope, direction, min(looked_at, size) + 1, floor)
    slots = [mirror[at] for at in rows[rows >= 0].tolist()]
    usable = np.flatnonzero([slot.scope == scope and slot.text != text for slot in slots])
    promise = promises([text] * len(usable), [slots[at].text for at in usable.tolist()], dots[usable])
    ranked = usable[np.argsort(-promise, kind="stable")[: min((promise >= least).sum(), count, size)]]
    return [slots[at] for at in ranked.tolist()]
