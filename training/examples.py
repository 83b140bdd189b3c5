"""Labelled pairs, analysed once and served as batches for the network."""

import hashlib
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from paracade.features import Featurizer, Positions
from paracade.inputs import normalise_within_limit
from paracade.text import Normaliser
from paracade.training.pairs import Pairs

Inputs: TypeAlias = dict[str, NDArray[np.float32]]
# Lengths are grouped this coarsely for shuffling, so that a batch still mixes kinds of text.
_LENGTH_STEP = 4


class Examples:
    """The pairs that a network would be asked about: those with two different texts that have words."""

    def __init__(self, pairs: Pairs, featurizer: Featurizer, max_tokens: int) -> None:
        normaliser = Normaliser()
        texts = (
            normalise_within_limit(normaliser, featurizer.needs_case, text)
            for text in pairs.texts_a + pairs.texts_b
        )
        self._analysed, positions = featurizer.analyse(texts)
        left, right = positions.reshape(2, -1)
        words = self._analysed.texts.word_counts
        usable = (left != right) & (words[left] > 0) & (words[right] > 0)
        self._embedder, self._left, self._right = featurizer.embedder, left[usable], right[usable]
        self.labels = pairs.labels[usable]
        self.features = featurizer.features(self._analysed, self._left, self._right)
        self._lengths = np.minimum(self._analysed.lengths(self._left, self._right), max_tokens)

    def __len__(self) -> int:
        return len(self.labels)

    def fingerprint(self) -> str:
        return hashlib.sha256(self.labels.tobytes() + self.features.tobytes()).hexdigest()

    def inputs(self, batch: Positions, swap: bool = False) -> Inputs:
        left, right = (self._right, self._left) if swap else (self._left, self._right)
        length = int(self._lengths[batch].max())
        inputs = self._embedder.graph_inputs(self._analysed.embedded, left[batch], right[batch], length)
        return inputs | {"features": self.features[batch]}

    def in_order_of_length(self, size: int) -> Iterator[Positions]:
        order = self._lengths.argsort(kind="stable")
        return (order[start : start + size] for start in range(0, len(order), size))

    def shuffled(self, size: int, random: np.random.Generator, *, by_length: bool) -> list[Positions]:
        """One epoch of batches that are all of one size: the last is filled up with repeats."""
        order = np.resize(random.permutation(len(self)), -(-len(self) // size) * size)
        if by_length:
            order = order[(self._lengths[order] // _LENGTH_STEP).argsort(kind="stable")]
        return list(random.permutation(order.reshape(-1, size)))
