"""From normalised texts to the inputs of a graph."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from paracade.embedders import Embedder, StaticEmbedder
from paracade.embedders.words import WordEmbedder
from paracade.errors import InputError
from paracade.features.base import FeatureGroup, Preprocessor
from paracade.features.groups import EDGE_GROUPS, EdgeGroup, Matching, StaticGroup
from paracade.featurizer_ext import kernels
from paracade.inputs import normalise_within_limit
from paracade.model.parts import describe, fingerprint
from paracade.text import Normalised, Normaliser
from paracade.text.analysed import Analysed, Inputs, Positions
from paracade.text.cache import Cache
from paracade.text.language import ENGLISH, Language

_BLANK = Normalised("")
_NORMALISER = Normaliser()


class Featurizer:
    """A model's embedder, feature groups and preprocessor, which serve training and scoring alike."""

    def __init__(
        self,
        embedder: Embedder,
        groups: Iterable[FeatureGroup] = EDGE_GROUPS,
        preprocessor: Preprocessor | None = None,
        cache: Cache | None = None,
        language: Language = ENGLISH,
    ) -> None:
        self.embedder = embedder
        self.groups = list(groups)
        self.preprocessor = preprocessor
        self.cache = cache or Cache()
        self.language = language
        self.feature_names = [feature for group in self.groups for feature in group.features]
        is_tagged = preprocessor is not None or any(group.needs_case for group in self.groups)
        self.needs_case = is_tagged or embedder.is_multilingual
        self.needs_topic = any(group.needs_topic for group in self.groups)
        #: It reads a text's `text` and nothing else, so `kernels.Forms` can stand for it.
        self.takes_forms = not (self.needs_case or self.needs_topic)
        self.symmetric = all(group.symmetric for group in self.groups)
        #: It runs on the kernels and the static table alone.
        self.is_light = isinstance(embedder, StaticEmbedder) and all(
            isinstance(g, EdgeGroup) for g in self.groups
        )
        for group in self.groups:
            needed = WordEmbedder if isinstance(group, Matching) else StaticEmbedder
            if isinstance(group, StaticGroup) and not isinstance(embedder, needed):
                raise InputError(
                    f"The feature group {group.name!r} needs the static embedder. Leave it out of --features."
                )

    def fingerprint(self) -> str:
        """It differs if any part's settings or files do."""
        files: dict[str, bytes] = {}
        entries = [describe(part, files) for part in (self.embedder, *self.groups, self.preprocessor) if part]
        return fingerprint(ascii([*entries, self.language]).encode(), *files.values())

    def normalise(self, normaliser: Normaliser, text: str) -> Normalised:
        """With all that this model reads of a text. One that is past the length limit is literal."""
        accents = self.embedder.is_multilingual
        return normalise_within_limit(normaliser, self.needs_case, text, with_accents=accents)

    def with_topics(self, texts: list[Normalised], topics: list[str] | None) -> list[Normalised]:
        """`texts` are the left texts and then the right, and there is a topic for each pair."""
        if topics is None or not self.needs_topic:
            return texts
        plain = {topic: _NORMALISER(topic).text for topic in set(topics)}
        return [text._replace(topic=plain[topic]) for text, topic in zip(texts, topics * 2, strict=True)]

    def analyse(
        self, texts: Iterable[Normalised], forms: kernels.Forms | None = None
    ) -> tuple[Analysed, Positions]:
        """Analyse each distinct text once, after any `forms`, and give each text's position among them."""
        seen: dict[Normalised, int] = {}
        first = len(forms or ())
        positions = np.array([seen.setdefault(text, first + len(seen)) for text in texts], np.int64)
        # A literal text is only ever compared whole, and it may be of any length.
        prepared = [_BLANK if text.literal else text for text in seen]
        if self.preprocessor:
            prepared = self.preprocessor(prepared, self.cache)
        analysed = Analysed(list(seen), prepared, self.cache, self.language, forms)
        analysed.embedding = self.embedder.analyse(analysed)
        return analysed, positions

    def features(self, analysed: Analysed, left: Positions, right: Positions) -> NDArray[np.float32]:
        """[pairs, features]"""
        if not self.groups:
            return np.empty((len(left), 0), np.float32)
        return np.concatenate([group(analysed, left, right) for group in self.groups], axis=1)

    def graph_inputs(self, analysed: Analysed, left: Positions, right: Positions, length: int) -> Inputs:
        """Everything that the graph reads of these pairs, padded or cut to `length` tokens."""
        inputs = analysed.embedding.graph_inputs(left, right, length)
        if self.groups:
            inputs["features"] = self.features(analysed, left, right)
        return inputs
