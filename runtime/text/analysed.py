"""Texts that were analysed once, to be used in any number of pairs."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from paracade.featurizer_ext import kernels
from paracade.text import Normalised
from paracade.text.cache import Cache
from paracade.text.language import ENGLISH, Language

Positions: TypeAlias = NDArray[np.int64]
Inputs: TypeAlias = dict[str, NDArray[Any]]
_Work = TypeVar("_Work")
_Text = TypeVar("_Text")


class Embedding(Protocol):
    """The tokens of every text."""

    @property
    def counts(self) -> NDArray[np.int32]:
        """At least one for a text that is not blank."""

    def graph_inputs(self, left: Positions, right: Positions, length: int) -> Inputs:
        """Tokens, cosines and mask, laid out as `kernels.network_inputs` does."""


class _AfterForms(Sequence[_Text]):
    """Forms and then other texts. A form becomes a Python object only when it is read, as few are."""

    def __init__(self, forms: kernels.Forms, make: Callable[[str], _Text], others: list[_Text]) -> None:
        self._forms = forms
        self._make = make
        self._others = others

    def __len__(self) -> int:
        return len(self._forms) + len(self._others)

    def __getitem__(self, at: Any) -> Any:
        past = at - len(self._forms)
        return self._make(self._forms[at]) if past < 0 else self._others[past]


def _after(forms: kernels.Forms | None, make: Callable[[str], _Text], others: list[_Text]) -> Sequence[_Text]:
    return _AfterForms(forms, make, others) if forms else others


class Analysed:
    """Normalised texts, each analysed once. A pair is two positions in it. Any `forms` come first."""

    embedding: Embedding

    def __init__(
        self,
        normalised: list[Normalised],
        prepared: list[Normalised],
        cache: Cache,
        language: Language = ENGLISH,
        forms: kernels.Forms | None = None,
    ) -> None:
        self.normalised = _after(forms, Normalised, normalised)
        self.strings = _after(forms, str, [text.text for text in normalised])
        #: What the embedder and the features read: after any preprocessing, and blank for a literal text.
        self.prepared = _after(forms, Normalised, prepared)
        self.texts = kernels.Texts([text.text for text in prepared], language.lists, forms)
        #: What the rules' triggers measure: the same before any preprocessing.
        self.unprepared = self.texts
        if prepared != normalised:
            self.unprepared = kernels.Texts(
                ["" if text.literal else text.text for text in normalised], None, forms
            )
        self.cache = cache
        self._work: dict[Hashable, Any] = {}

    def once(self, key: Hashable, work: Callable[[], _Work]) -> _Work:
        """Work for every text, done when a pair first needs it and shared by all the parts that ask."""
        if key not in self._work:
            self._work[key] = work()
        result: _Work = self._work[key]
        return result

    def lengths(self, left: Positions, right: Positions) -> NDArray[np.int32]:
        """The tokens in the longer text of each pair."""
        return np.maximum(self.embedding.counts[left], self.embedding.counts[right])

    def in_order(self, left: Positions, right: Positions) -> tuple[Positions, Positions]:
        """Each pair with its lesser text first, for a model that is not symmetric."""
        texts = self.normalised
        swap = np.array([texts[i] > texts[j] for i, j in zip(left, right, strict=True)], bool)
        return np.where(swap, right, left), np.where(swap, left, right)
