"""How hard a search looks, by the size of the job."""

import math
from typing import NamedTuple

from paracade.search.settings import SearchSettings


class Effort(NamedTuple):
    """How many neighbours a query gets, and which of them the model scores, in two rounds."""

    neighbours: int
    #: How many are scored first, and the similarity that they need.
    first: int
    least_similarity: float
    #: The same for the second round.
    second: int
    second_similarity: float
    #: Among texts that are rich in duplicates, every neighbour with this similarity may be scored.
    deep_similarity: float | None = None
    #: Whether a pair that is clearly no duplicate gets only an estimate of its score.
    estimates_misses: bool = False
    #: Whether the kept texts are searched again if many were merged.
    searches_again: bool = True

    def adjusted(self, settings: SearchSettings) -> "Effort":
        """For the screen, and so without the last three fields."""
        return Effort(
            math.ceil(self.neighbours * settings.neighbour_factor),
            math.ceil(self.first * settings.candidate_factor),
            self.least_similarity - settings.screen_slack,
            math.ceil(self.second * settings.candidate_factor),
            self.second_similarity - settings.screen_slack,
        )

    def deepened(self) -> "Effort":
        least = self.deep_similarity
        if least is None:
            return self
        return self._replace(least_similarity=least, second=self.neighbours, second_similarity=least)


#: Among this many texts, such as a blocklist, there is time to score nearly every neighbour.
_FEW_TEXTS = 2_000
#: By the most texts that each serves. In a larger set more neighbours look similar, so fewer are scored,
#: which keeps the time near linear. They were chosen on Quora's development texts.
EFFORTS = {
    _FEW_TEXTS: Effort(10, 10, 0.4, 0, 0.4),
    75_000: Effort(10, 2, 1.02, 10, 1.1),
    math.inf: Effort(10, 1, 1.02, 2, 1.15, deep_similarity=0.94, estimates_misses=True),
}


def effort_for(texts: int) -> Effort:
    """For finding the best match of each of so many texts."""
    return EFFORTS[min(most for most in EFFORTS if texts <= most)]


def effort_for_check(targets: int, limit: int) -> Effort:
    """For finding all the matches of one text, or at least `limit` of them, among so many targets."""
    scored = min(max(limit, 32), targets)
    # One more neighbour, since the nearest may be the text's exact copy.
    if targets <= _FEW_TEXTS:
        return Effort(min(max(scored, 256), targets) + 1, 8, -math.inf, max(scored - 8, 0), -math.inf)
    return Effort(scored + 1, 8, 0.85, scored - 8, 0.85)
