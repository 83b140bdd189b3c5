"""From normalised texts to the inputs of a graph."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from paracade.embedders import StaticEmbedder
from paracade.features.analysed import Analysed, Positions
from paracade.features.groups import GROUPS
from paracade.featurizer_ext import kernels
from paracade.text import Normalised


class Featurizer:
    def __init__(self, embedder: StaticEmbedder, groups: Iterable[str] = GROUPS) -> None:
        self.embedder = embedder
        self.groups = [GROUPS[name] for name in groups]
        self.feature_names = [feature for group in self.groups for feature in group.features]

    def analyse(self, texts: Iterable[Normalised]) -> tuple[Analysed, Positions]:
        """Analyse each distinct text once, and give each text's position among them."""
        seen: dict[Normalised, int] = {}
        positions = np.array([seen.setdefault(text, len(seen)) for text in texts], np.int64)
        # A literal text is only ever compared whole, and it may be of any length.
        analysed = kernels.Texts(["" if literal else text for text, literal in seen])
        return Analysed(list(seen), analysed, self.embedder.embed(analysed)), positions

    def features(self, analysed: Analysed, left: Positions, right: Positions) -> NDArray[np.float32]:
        """[pairs, features]"""
        return np.concatenate([group(analysed, left, right) for group in self.groups], axis=1)

    def graph_inputs(
        self, analysed: Analysed, left: Positions, right: Positions, length: int
    ) -> dict[str, NDArray[np.float32]]:
        """Everything that the graph reads of these pairs, padded to `length` tokens."""
        inputs = self.embedder.graph_inputs(analysed.embedded, left, right, length)
        inputs["features"] = self.features(analysed, left, right)
        return inputs
