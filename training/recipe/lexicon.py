"""What the edits need to know of words: from WordNet, from the token table, and from the texts themselves."""

import re
import warnings
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from paracade.embedders import StaticEmbedder
from paracade.errors import InputError
from paracade.extras import needs_extra
from paracade.featurizer_ext import kernels

with needs_extra("train"):
    import nltk

_COMMON_WORDS = 20_000
# WordNet has no function words, and misses a few everyday opposites.
_OPPOSITES = (
    "on/off up/down before/after over/under above/below more/less inside/outside always/rarely most/least "
    "for/against all/some with/without start/stop open/close buy/sell win/lose won/lost best/worst "
    "cheap/expensive add/remove add/delete accept/decline send/receive import/export upload/download "
    "lock/unlock block/unblock install/uninstall login/logout he/she his/her yesterday/tomorrow first/last "
    "am/pm next/previous gain/loss like/hate show/hide allow/block approved/rejected better/worse"
)


class Lexicon:
    def __init__(self, nltk_data: Path, texts: list[str], embedder: StaticEmbedder) -> None:
        nltk.data.path.insert(0, str(nltk_data.resolve()))
        try:
            self._stop_words = frozenset(nltk.corpus.stopwords.words("english"))
            self._wordnet: Any = nltk.corpus.wordnet
            with warnings.catch_warnings(action="ignore"):
                self._wordnet.ensure_loaded()
        except LookupError:
            raise InputError(
                f"{nltk_data} lacks WordNet or NLTK's stop words. "
                f"Run: python -m nltk.downloader -d {nltk_data} wordnet stopwords"
            ) from None
        counts = Counter(word for text in texts for word in re.findall(r"\b[a-z]{3,}\b", text))
        self._words: list[str] = [
            word for word, _ in counts.most_common(_COMMON_WORDS) if word not in self._stop_words
        ]
        self._rank = {word: rank for rank, word in enumerate(self._words)}
        self._vectors = embedder.embed(kernels.Texts(self._words)).vectors
        listed = [pair.split("/") for pair in _OPPOSITES.split()]
        self._listed_opposites = listed + [pair[::-1] for pair in listed]
        for method in (self.opposites, self.synonyms, self.relatives, self._usual_part):
            setattr(self, method.__name__, cache(method))

    def is_content(self, word: str) -> bool:
        return len(word) > 2 and word.isalpha() and word not in self._stop_words

    def is_telling(self, word: str) -> bool:
        """Whether another word in its place would change what a text says: it is no adverb or light verb."""
        return not word.endswith("ly") and (self._rank.get(word, _COMMON_WORDS) > 60)

    def opposites(self, word: str) -> list[str]:
        found = {b for a, b in self._listed_opposites if a == word}
        for lemma in self._lemmas(word, senses=2) if self.is_content(word) else ():
            found.update(self._inflect(other.name(), word, lemma.name()) for other in lemma.antonyms())
        return sorted(
            other for other in found if other in self._rank or other in self._stop_words or len(other) == 2
        )

    def synonyms(self, word: str) -> list[str]:
        """Words that share a leading sense in WordNet, and that the table agrees are close."""
        found = {
            self._inflect(name, word, lemma.name())
            for lemma in self._lemmas(word, senses=2)
            for name in lemma.synset().lemma_names()
        }
        return sorted(other for other in found - {word} if self._cosine(word, other) > 0.6)

    def relatives(self, word: str) -> list[str]:
        """Words of the same field with another meaning: what a shared frame is filled with."""
        if word not in self._rank:
            return []
        senses = set(self._wordnet.synsets(word))
        nearest = np.argpartition(-(self._vectors @ self._vectors[self._rank[word]]), 40)[:40]
        return sorted(
            other
            for other in (self._words[i] for i in nearest)
            if self._cosine(word, other) < 0.58
            and other[:3] != word[:3]
            and word not in other
            and other not in word
            if senses.isdisjoint(self._wordnet.synsets(other))
        )

    def verb_base(self, word: str) -> str | None:
        """The plain form of a word that is most often a verb."""
        return self._wordnet.morphy(word, "v") if self._usual_part(word) == "v" else None

    def is_noun(self, word: str) -> bool:
        """A word that WordNet lacks is most likely a name."""
        return self._usual_part(word) == "n"

    def participle(self, verb: str) -> str:
        base = self.verb_base(verb) or verb
        return self._inflect(base, "ed", "") if verb.endswith("s") else verb

    def common_word(self, share: float) -> str:
        """The word that is `share` of the way through the common words, most frequent first."""
        return self._words[int(share * len(self._words))]

    def _usual_part(self, word: str) -> str | None:
        uses = Counter({"n": 0})
        for lemma in self._lemmas(word, senses=10):
            uses[lemma.synset().pos()] += lemma.count()
        return uses.most_common(1)[0][0] if self.is_content(word) else None

    def _lemmas(self, word: str, senses: int) -> list[Any]:
        bases = [(self._wordnet.morphy(word, part), part) for part in "nvar"]
        return [lemma for base, part in bases if base for lemma in self._wordnet.lemmas(base, part)[:senses]]

    def _inflect(self, other: str, word: str, base: str) -> str:
        """Give `other` the ending that `word` has, where the result is a word in use."""
        for ending in ("ing", "ed", "s", "er", "est") if word != base else ():
            forms = (other + ending, other[:-1] + ending, other + other[-1] + ending)
            if word.endswith(ending):
                return next((form for form in forms if form in self._rank), other)
        return other

    def _cosine(self, a: str, b: str) -> float:
        known = a in self._rank and b in self._rank
        return float(self._vectors[self._rank[a]] @ self._vectors[self._rank[b]]) if known else 0.0
