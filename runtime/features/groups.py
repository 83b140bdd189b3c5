"""The feature groups that a manifest can name. `kernels.pyi` defines each feature.

Every feature is symmetric in its two texts. A change to a group's values needs a new `version`.
"""

from typing import ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from paracade.features.analysed import Analysed, Positions
from paracade.featurizer_ext import kernels


class FeatureGroup(Protocol):
    name: ClassVar[str]
    version: ClassVar[int]
    features: ClassVar[tuple[str, ...]]

    def __call__(self, analysed: Analysed, left: Positions, right: Positions) -> NDArray[np.float32]: ...


class Overlap(FeatureGroup):
    name, version = "overlap", 1
    features = tuple(
        f"{gram}_{measure}"
        for gram in ("word1", "word2", "word3", "char2", "char3", "char4")
        for measure in ("jaccard", "containment")
    )

    def __call__(self, analysed: Analysed, left: Positions, right: Positions) -> NDArray[np.float32]:
        return kernels.ngram_overlaps(analysed.texts, left, right)


class Sequence(FeatureGroup):
    name, version = "sequence", 1
    features = (
        *(
            f"{measure}_of_{side}"
            for measure in ("char_subsequence", "word_subsequence", "substring")
            for side in ("longer", "shorter")
        ),
        "words_in_shorter",
        "words_in_longer",
    )

    def __call__(self, analysed: Analysed, left: Positions, right: Positions) -> NDArray[np.float32]:
        return kernels.sequence_features(analysed.texts, left, right)


class Contrast(FeatureGroup):
    name, version = "contrast", 1
    features = ("numbers_shared", "numbers_changed", "numbers_unshared", "negation_differs", "both_negate")

    def __call__(self, analysed: Analysed, left: Positions, right: Positions) -> NDArray[np.float32]:
        return kernels.contrast_features(analysed.texts, left, right)

    @classmethod
    def changes(cls, texts: kernels.Texts, left: Positions, right: Positions) -> NDArray[np.bool_]:
        """[pairs, 2]: whether a number was changed, and whether a negation was added or removed."""
        columns = [cls.features.index("numbers_changed"), cls.features.index("negation_differs")]
        return kernels.contrast_features(texts, left, right)[:, columns] > 0


class TfIdf(FeatureGroup):
    name, version = "tfidf", 1
    features = ("tfidf_cosine", "unshared_weight_less", "unshared_weight_more")

    def __call__(self, analysed: Analysed, left: Positions, right: Positions) -> NDArray[np.float32]:
        return kernels.tfidf_features(analysed.embedded, left, right)


class Vector(FeatureGroup):
    name, version = "vector", 1
    features = ("cosine", "unshared_cosine", "unshared_length_less", "unshared_length_more")

    def __call__(self, analysed: Analysed, left: Positions, right: Positions) -> NDArray[np.float32]:
        return kernels.vector_features(analysed.embedded, left, right)


GROUPS: dict[str, FeatureGroup] = {
    group.name: group for group in (Overlap(), Sequence(), Contrast(), TfIdf(), Vector())
}
