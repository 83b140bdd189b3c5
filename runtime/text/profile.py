"""Tells English from other languages in Latin letters. `scripts/fit_english_profile.py` fits the weights."""

from functools import cache
from pathlib import Path

import numpy as np

from paracade.featurizer_ext import kernels

WEIGHTS = Path(__file__).with_name("english_profile.npy")
#: This much foreignness multiplies the odds of another language by e.
UNIT = 16
#: From this foreignness a text may not be English, and from the next it is taken not to be.
DOUBTFUL = 16
FOREIGN = 32
#: A long list of names or a log adds up to that too, so a text also needs this much for each character.
FOREIGN_PER_CHARACTER = 0.4


@cache
def english_profile() -> kernels.Profile:
    return kernels.Profile(np.load(WEIGHTS))


def foreign_margin(text: str) -> float:
    """At least 0 for a normalised text whose words in Latin letters are not English."""
    return english_profile().foreignness(text) - max(FOREIGN, FOREIGN_PER_CHARACTER * len(text))
