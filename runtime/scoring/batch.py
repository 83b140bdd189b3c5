"""What tiers and rules work on, and what they are given when a model is loaded."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from paracade.features import Featurizer
from paracade.featurizer_ext import kernels
from paracade.model.folder import Model
from paracade.model.graph import Graph
from paracade.model.parts import Part
from paracade.text import Normalised
from paracade.text.analysed import Analysed, Positions
from paracade.text.rows import TextRows

Scores: TypeAlias = NDArray[np.float32]
#: A score of 1 is kept for texts that are the same.
BELOW_ONE = np.float32(0.9999)
_NO_FEATURES = np.empty((0, 0), np.float32)


class PairBatch(NamedTuple):
    """Pairs of analysed texts: pair `i` is the texts at `left[i]` and `right[i]`."""

    analysed: Analysed
    left: Positions
    right: Positions
    #: [pairs, features], filled in for the tiers.
    features: NDArray[np.float32] = _NO_FEATURES

    @classmethod
    def of(cls, featurizer: Featurizer, texts: list[Normalised]) -> Self:
        """Analyse the texts, and pair the first half with the second."""
        analysed, positions = featurizer.analyse(texts)
        return cls(analysed, positions[: len(texts) // 2], positions[len(texts) // 2 :])

    @classmethod
    def among(cls, featurizer: Featurizer, texts: TextRows, left: Positions, right: Positions) -> Self:
        """Analyse these rows, which are not literal. If the model allows it, none passes through Python."""
        rows = np.concatenate([left, right])
        if not featurizer.takes_forms:
            return cls.of(featurizer, list(texts.take(rows)))
        forms = kernels.ChosenForms(texts.strings, rows)
        analysed, _ = featurizer.analyse([], forms)
        return cls(analysed, *forms.positions.reshape(2, -1))

    def take(self, rows: Positions | list[int]) -> "PairBatch":
        features = self.features[rows] if len(self.features) else self.features
        return PairBatch(self.analysed, self.left[rows], self.right[rows], features)

    def rewritten(self, featurizer: Featurizer, change: Callable[[str], str]) -> "PairBatch":
        texts = [self.analysed.normalised[at] for at in (*self.left, *self.right)]
        return self.of(featurizer, [Normalised(change(text.text), topic=text.topic) for text in texts])

    def texts(self) -> Iterator[tuple[Normalised, Normalised]]:
        texts = self.analysed.normalised
        return ((texts[i], texts[j]) for i, j in zip(self.left.tolist(), self.right.tolist(), strict=True))


class Setup(NamedTuple):
    """The loaded model that a tier or a rule belongs to."""

    model: Model
    featurizer: Featurizer
    #: That of `model.onnx`. A tier with a graph of its own opens it on `graph.device`, and tries it out.
    graph: Graph
    #: As `Scorer.is_foreign`.
    is_foreign: Callable[[str], bool]


class ScoringPart(Part):
    """A tier or a rule. Threads share it, so it does not change after `start`."""

    def start(self, setup: Setup) -> None:
        """Called once, before the first pair."""
        self.setup = setup


def part_of(whole: Normalised, text: str) -> Normalised:
    """A stretch of a text. It keeps its case, unless folding that changed the text's length."""
    at = whole.text.find(text) if len(whole.cased) == len(whole.text) else -1
    return Normalised(text, cased=whole.cased[at : at + len(text)] if at >= 0 else "", topic=whole.topic)
