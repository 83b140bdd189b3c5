"""What the index derives from a text, and which texts it passes over."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import paracade
from paracade.engine import Engine
from paracade.featurizer_ext.kernels import string_lengths
from paracade.model.parts import fingerprint
from paracade.text import Normalised
from paracade.text.repertoire import UNICODE_VERSION

_BATCH = 256
_WORD = re.compile(r"[^\W_]+")


class Derived(NamedTuple):
    """All that a search needs of a text. It is stored beside the text, and can be made again from it."""

    normalised: str
    cased: str
    #: None for a text that can match only its exact copies.
    vector: bytes | None


class Deriver:
    """Makes what is `Derived` from texts, by one model and its options, which `maker` names."""

    def __init__(self, engine: Engine, min_length: int, allow: Iterable[str]) -> None:
        self._engine = engine
        self._least = max(min_length, 1)
        self._allowed = {_words(engine.normalise(text).text) for text in allow}
        normaliser = engine.normaliser
        options = sorted(normaliser.ignore), engine.scorer.featurizer.needs_case
        # A stored text must match itself, so whatever might normalise it differently is another maker.
        versions = paracade.__version__, normaliser.version, UNICODE_VERSION, unicodedata.unidata_version
        vectors = engine.search.vectorise.fingerprint()
        self.maker = fingerprint(repr((vectors, options, versions)).encode())

    def __call__(self, texts: list[str]) -> Iterator[Derived]:
        for start in range(0, len(texts), _BATCH):
            batch = self._engine.normalise_all(texts[start : start + _BATCH])
            read = [Normalised("") if text.literal else text for text in batch]
            vectors = self._engine.search.vectorise(
                [text.text for text in read], [text.cased for text in read]
            )
            for text, direction in zip(batch, vectors.directions, strict=True):
                yield Derived(text.text, text.cased, None if text.literal else direction.tobytes())

    def can_match(self, normalised: str) -> bool:
        return len(normalised) >= self._least and not (self._allowed and _words(normalised) in self._allowed)

    def can_match_each(self, normalised: list[str]) -> NDArray[np.bool_]:
        if self._allowed:
            return np.fromiter(map(self.can_match, normalised), bool)
        return string_lengths(normalised) >= self._least


def _words(text: str) -> str:
    """So that allowing "thanks" allows "Thanks!! 🙏"."""
    return " ".join(_WORD.findall(text)) or text
