"""The pairs of records that are worth scoring, from the one search."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from paracade.dedup import blocks
from paracade.dedup.pool import Pool, vectorise
from paracade.engine import Engine
from paracade.search.candidates import Candidates
from paracade.search.effort import effort_for
from paracade.search.screen import floor_for
from paracade.search.search import FindNearest
from paracade.text import Normalised
from paracade.text.analysed import Positions
from paracade.text.rows import TextRows

NEIGHBOURS = 5
_LEAST_SIMILARITY = 1.0
_SEARCHED_CHARACTERS = 1000


class _Unscreened(Pool):
    """A pool whose neighbours are all candidates, since the screen judges texts and not records."""

    def candidates(self, block: Positions, nearest: FindNearest) -> Candidates:
        # A small table can afford to try neighbours that are far off.
        least = 0.4 if len(self.texts) <= 200 else _LEAST_SIMILARITY
        rows = nearest(self.vectors.directions[block], NEIGHBOURS, floor_for(least)).rows
        return Candidates(rows, np.ones(rows.shape), self.effort)


def neighbours(engine: Engine, texts: list[str], groups: Positions, references: int | None) -> Positions:
    """[texts, NEIGHBOURS], or -1: the nearest earlier texts, or those among the first `references`."""
    found = np.full((len(texts), NEIGHBOURS), -1)
    filled = np.flatnonzero(list(map(bool, texts)))
    split = int(filled.searchsorted(references or 0))
    if split == len(filled) or (references is not None and not split):
        return found
    searched = TextRows.of(Normalised(texts[row][:_SEARCHED_CHARACTERS]) for row in filled.tolist())
    groups = groups[filled]
    with ThreadPoolExecutor(engine.threads, "paracade") as threads:
        vectors = vectorise(searched, engine.search, threads)
        effort = effort_for(len(searched))
        pool = _Unscreened(searched, vectors, engine.search, effort, False, threads, engine.threads)
        each = blocks.against(pool, groups[:split], groups[split:]) if split else blocks.within(pool, groups)
        for block, candidates in each:
            found[filled[block]] = np.where(candidates.rows < 0, -1, filled[candidates.rows])
    return found
