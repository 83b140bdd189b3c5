"""The vectors by which texts are searched."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from paracade.embedders import Embedder, StaticEmbedder
from paracade.embedders.base import SentenceEmbedder
from paracade.errors import ModelError
from paracade.featurizer_ext import kernels
from paracade.model.folder import Model
from paracade.model.manifest import RESTORE
from paracade.model.parts import fingerprint
from paracade.search.settings import SearchSettings
from paracade.text import Normalised
from paracade.text.cache import Cache
from paracade.text.disguises import undisguise
from paracade.text.language import ENGLISH, Language
from paracade.text.strays import LONG_TOKEN, without_bulk

#: Each vector has this length, so a dot product is a cosine times its square. Sums of integers are exact,
#: which makes a search the same in any order and on any number of threads.
LENGTH = 127
# Raise this with any change to the vectors, so that stored ones are rebuilt.
_VERSION = b"2"
#: The file with `Projected.axes`.
AXES = "search_axes.bin"
_STEPS = 4096


class SearchVectors(NamedTuple):
    """A row for each text."""

    directions: NDArray[np.int8]
    #: A Bloom filter of each text's numbers.
    numbers: NDArray[np.uint64]


@dataclass(frozen=True)
class Projected:
    """An encoder's sentence vectors, along the axes that hold most of them."""

    embedder: SentenceEmbedder
    #: [the encoder's width, at most `SEARCH_WIDTH`]
    axes: NDArray[np.int8]

    @classmethod
    def fit(cls, embedder: SentenceEmbedder, texts: Sequence[Normalised], cache: Cache) -> Self:
        vectors = embedder.sentence_vectors(texts, cache).astype(np.float64)
        axes = np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, ::-1][:, : kernels.SEARCH_WIDTH]
        return cls(embedder, np.rint(LENGTH * axes).astype(np.int8))

    @classmethod
    def of(cls, model: Model, embedder: Embedder) -> Self:
        axes = np.frombuffer(model.files.get(AXES, b""), np.int8)
        width = embedder.sentence_width if isinstance(embedder, SentenceEmbedder) else 0
        if not isinstance(embedder, SentenceEmbedder) or len(axes) != width * min(
            width, kernels.SEARCH_WIDTH
        ):
            raise ModelError(
                f"{model.where} is damaged: {AXES} is missing, or does not fit its embedder. {RESTORE}"
            )
        return cls(embedder, axes.reshape(width, -1))

    def __call__(self, texts: Sequence[Normalised]) -> NDArray[np.float32]:
        # Whole numbers of this size add up exactly, so a text's vector does not depend on its batch.
        steps = np.rint(_STEPS * self.embedder.sentence_vectors(texts, Cache()))
        projected: NDArray[np.float32] = steps @ self.axes.astype(np.float32)
        return projected


@dataclass(frozen=True)
class Vectoriser:
    """A sentence vector, mixed with hashes of what it cannot tell apart.

    Without them, all texts in a script that it cannot read would be one point, and so would the rows of a
    template.
    """

    embedder: StaticEmbedder | Projected
    settings: SearchSettings = field(default_factory=SearchSettings)
    language: Language = ENGLISH

    def __call__(self, texts: Sequence[str], cased: Iterable[str] = ()) -> SearchVectors:
        """`cased` has each text's `Normalised.cased`, which only an encoder reads."""
        analysed = kernels.Texts([], self.language.lists, _as_searched(texts))
        characters, numbers, foreign_shares, number_bits = kernels.sketches(analysed)
        if isinstance(self.embedder, Projected):
            forms = zip_longest(texts, cased, fillvalue="")
            meanings = self.embedder([Normalised(text, cased=form) for text, form in forms])
            spelling = np.where(meanings.any(axis=1), self.settings.spelling_share, 1).astype(np.float32)
        else:
            meanings = self.embedder.embed(analysed).vectors[:, : kernels.SEARCH_WIDTH]
            # From half of a text up, the scorer judges it by its characters alone.
            spelling = np.clip(2 * foreign_shares, self.settings.spelling_share, 1)
        mixed = _with_length(characters, np.sqrt(spelling))
        mixed += _with_length(numbers, self.settings.number_share**0.5)
        mixed[:, : meanings.shape[1]] += _with_length(meanings, np.sqrt(1 - spelling))
        return SearchVectors(np.rint(_with_length(mixed, LENGTH)).astype(np.int8), number_bits)

    def fingerprint(self) -> str:
        """Stored vectors are good for as long as this stays the same."""
        shares = self.settings.spelling_share, self.settings.number_share
        if isinstance(self.embedder, Projected):
            name, tables = self.embedder.embedder.fingerprint, [self.embedder.axes]
        else:
            name, tables = "\n".join(self.embedder.pieces), list(self.embedder.arrays.values())
        arrays: list[NDArray[Any]] = [np.array(shares, np.float64), *tables]
        values = (array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes() for array in arrays)
        numbers = ascii(self.language.number_words).encode()
        return fingerprint(_VERSION, numbers, name.encode(), *values)


def _as_searched(texts: Sequence[str]) -> kernels.Forms:
    searched = list(texts)
    for row in kernels.unusual_texts(tuple(texts), LONG_TOKEN):
        searched[row] = undisguise(without_bulk(searched[row]))
    return kernels.ChosenForms(tuple(searched), np.arange(len(searched)))


def _with_length(vectors: NDArray[np.float32], length: NDArray[np.float32] | float) -> NDArray[np.float32]:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    scaled: NDArray[np.float32] = vectors * (length / np.maximum(lengths, 1e-9))[:, None]
    return scaled
