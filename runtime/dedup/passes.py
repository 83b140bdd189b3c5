"""Takes a pool's texts through the search and the model: once, or again where duplicates are many."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from paracade.dedup import blocks
from paracade.dedup.joining import Best, Joiner, PairScorer, best_candidates
from paracade.dedup.pool import Pool
from paracade.scoring.threshold import reaches
from paracade.search.candidates import Candidates
from paracade.search.effort import Effort, effort_for
from paracade.search.search import FindNearest
from paracade.search.settings import SearchSettings
from paracade.text.analysed import Positions

#: The effort is deepened while this share of the latest texts, and so many of them, were duplicates.
_RICH_SHARE = 0.05
_LATEST = 4096
#: Kept texts are searched again if the first pass merged this share of the texts.
_CROWDED_SHARE = 0.1
#: And again, until a pass merges less than this share of the kept ones.
_SETTLED_SHARE = 0.005
_MOST_PASSES = 6
#: Up to so many kept texts are all searched again. Of more, only those whose neighbours were crowded out.
_FEW_KEPT = 50_000


class Pace:
    """Spends the model's time where it finds duplicates."""

    def __init__(self, effort: Effort, settings: SearchSettings) -> None:
        self.effort = self._usual = effort.adjusted(settings)
        self._deep = effort.deepened().adjusted(settings)
        self._texts = self._duplicates = 0

    def note(self, is_duplicate: NDArray[np.bool_], texts_for_each: float = 1) -> None:
        """Each may stand for more texts, of which the others had no candidate."""
        self._texts += round(texts_for_each * len(is_duplicate))
        self._duplicates += int(is_duplicate.sum())
        if self._texts >= _LATEST:
            self.effort = self._deep if self._duplicates >= _RICH_SHARE * self._texts else self._usual
            self._texts = self._duplicates = 0


def effort_for_part(effort: Effort, share: float) -> Effort:
    """For texts that were picked from a corpus as likely duplicates, which are this share of it.

    It is what the whole corpus would get, though the part itself is rich in duplicates.
    """
    paced = effort.deepened() if share >= _RICH_SHARE else effort._replace(deep_similarity=None)
    return paced._replace(searches_again=share > _CROWDED_SHARE)


class _Remembering:
    """A pool that does not score again a pair which it scored in an earlier pass."""

    def __init__(self, pool: Pool) -> None:
        self.texts = pool.texts
        self._pool = pool
        self._keys = [np.array([np.iinfo(np.int64).max])]
        self._scores = [np.zeros(1, np.float32)]

    def begin_pass(self) -> None:
        """The first of the keys are then all of them, sorted."""
        keys = np.concatenate(self._keys)
        order = keys.argsort()
        self._keys, self._scores = [keys[order]], [np.concatenate(self._scores)[order]]

    def score(self, left: Positions, right: Positions) -> NDArray[np.float32]:
        keys = left * len(self.texts) + right
        places = self._keys[0].searchsorted(keys)
        scores: NDArray[np.float32] = self._scores[0][places]
        is_new = self._keys[0][places] != keys
        scores[is_new] = self._pool.score(left[is_new], right[is_new])
        self._keys.append(keys[is_new])
        self._scores.append(scores[is_new])
        return scores


@dataclass(frozen=True)
class Passes:
    """One run over a pool. Its results have an entry for each query, and name the pool's rows."""

    pool: Pool
    threshold: float
    progress: Callable[[int, int], object] | None

    def against(self, reference_groups: Positions, groups: Positions) -> Best:
        best = Best.none(len(groups))
        with self._searched(blocks.against(self.pool, reference_groups, groups)) as searched:
            for block, found in searched:
                queries = block - len(reference_groups)
                best.rows[queries], best.scores[queries] = best_candidates(self.pool, block, found)
                self._report(queries, len(groups))
        return best

    def within(self, groups: Positions) -> Best:
        best = Best.none(len(groups))
        earlier = blocks.Earlier(self.pool, groups)
        scorer = _Remembering(self.pool)
        is_kept = np.ones(len(groups), bool)
        searches = earlier.nearest(is_kept, is_kept)
        is_crowded = self._join(searches, scorer, self.pool.effort, best, is_reported=True)
        is_kept = ~reaches(best.scores, self.threshold)
        if not self.pool.effort.searches_again or (~is_kept).sum() <= _CROWDED_SHARE * len(groups):
            return best
        for _ in range(_MOST_PASSES):
            kept = int(is_kept.sum())
            is_query = is_kept if kept <= _FEW_KEPT else is_kept & is_crowded
            scorer.begin_pass()
            is_crowded = self._join(earlier.nearest(is_query, is_kept), scorer, effort_for(kept), best)
            merged = reaches(best.scores[is_query], self.threshold).sum()
            followers = self._follow_representatives(best)
            is_crowded[followers] = True
            is_kept = ~reaches(best.scores, self.threshold)
            if merged < _SETTLED_SHARE * kept:
                break
        self._place_strays(earlier, scorer, followers, best)
        return best

    def _place_strays(
        self, earlier: blocks.Earlier, scorer: PairScorer, followers: Positions, best: Best
    ) -> None:
        """Those that failed to follow represent no other text, so merging them sets off nothing more."""
        is_query = np.zeros(len(best.rows), bool)
        is_query[followers] = ~reaches(best.scores[followers], self.threshold)
        searches = earlier.nearest(is_query, np.ones_like(is_query))
        self._join(searches, scorer, self.pool.effort.deepened(), best)

    def _join(
        self,
        searches: Iterator[tuple[Positions, FindNearest]],
        scorer: PairScorer,
        effort: Effort,
        best: Best,
        is_reported: bool = False,
    ) -> NDArray[np.bool_]:
        """Fill in `best` for the queries. Gives the texts whose neighbours were near, and mostly merged."""
        joiner = Joiner(scorer, self.threshold, best)
        pace = Pace(effort, self.pool.search.settings)
        is_crowded = np.zeros(len(best.rows), bool)
        pool = replace(self.pool, effort=effort.deepened())
        with self._searched(blocks.screened(pool, searches)) as searched:
            for block, found in _in_steps(searched):
                best.rows[block], best.scores[block] = joiner.join(block, found._replace(effort=pace.effort))
                pace.note(reaches(best.scores[block], self.threshold))
                is_crowded[block] = self._are_crowded(found, best)
                if is_reported:
                    self._report(block, len(best.rows))
        return is_crowded

    def _are_crowded(self, found: Candidates, best: Best) -> NDArray[np.bool_]:
        is_merged = (found.rows >= 0) & reaches(best.scores[found.rows], self.threshold)
        crowded: NDArray[np.bool_] = found.passing()[:, -1] & (is_merged.mean(axis=1) >= 0.5)
        return crowded

    def _follow_representatives(self, best: Best) -> Positions:
        """A text whose representative was merged is scored against the new one, and is kept if that fails."""
        is_merged = reaches(best.scores, self.threshold)
        orphans = np.flatnonzero(is_merged & is_merged[best.rows])
        best.rows[orphans] = best.rows[best.rows[orphans]]
        best.scores[orphans] = self.pool.score(orphans, best.rows[orphans])
        best.rows[best.scores < 0] = -1
        return orphans

    def _searched(self, found: blocks.Blocks) -> closing[blocks.Blocks]:
        return closing(blocks.one_ahead(found) if self.pool.shares > 1 else found)

    def _report(self, queries: Positions, total: int) -> None:
        if self.progress:
            self.progress(int(queries[-1]) + 1, total)


def _in_steps(searched: blocks.Blocks) -> blocks.Blocks:
    """Large blocks are cut, so that the pace can change within them."""
    for block, (rows, similarities, effort) in searched:
        for step in np.array_split(np.arange(len(block)), max(len(block) // _LATEST, 1)):
            yield block[step], Candidates(rows[step], similarities[step], effort)
