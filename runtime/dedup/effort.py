"""How many of a text's neighbours lead to a candidate."""

from typing import NamedTuple

from paracade.search.neighbours import CANDIDATES


class Effort(NamedTuple):
    #: How many of the nearest are tried first, and the promise that they need.
    first: int
    least_promise: float
    #: The same for the most promising of the rest, which are tried if the first lead to no match.
    fallback: int
    fallback_promise: float


#: By the most texts that each serves. In a larger set more neighbours look promising, so fewer are tried,
#: which keeps the time near linear. They were chosen on Quora's development texts.
EFFORTS = {
    2_000: Effort(CANDIDATES, 0.4, 0, 0.4),
    75_000: Effort(2, 1.02, CANDIDATES, 1.1),
    float("inf"): Effort(1, 1.02, 2, 1.15),
}


def effort_for(texts: int) -> Effort:
    return EFFORTS[min(most for most in EFFORTS if texts <= most)]
