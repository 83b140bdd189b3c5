"""The one scorer: from analysed texts and pairs of positions to probabilities."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from paracade.errors import ModelError
from paracade.features import Analysed, Featurizer, Positions
from paracade.features.groups import Contrast
from paracade.model import caps, characters, windows
from paracade.model.folder import Model
from paracade.model.graph import Graph
from paracade.model.manifest import RESTORE
from paracade.text import Normalised

# Padded tokens on each side of a batch. On a CPU, small batches keep the activations in the L2 cache.
_BATCH_TOKENS = {"cpu": 512, "cuda": 32768}
# A score of 1 is kept for texts that are the same.
_BELOW_ONE = np.float32(0.9999)


class Scorer:
    def __init__(self, model: Model, device: str = "cpu", featurizer: Featurizer | None = None) -> None:
        self.manifest = model.manifest
        self.featurizer = featurizer or model.featurizer()
        self.graph = Graph(model, device)
        expected = self.featurizer.embedder.token_width, " ".join(self.featurizer.feature_names)
        if (self.graph.token_width, self.graph.features) != expected:
            raise ModelError(f"{model.where} is damaged: its graph does not fit its manifest. {RESTORE}")

    def score(self, analysed: Analysed, left: Positions, right: Positions) -> NDArray[np.float32]:
        scores = self._score(analysed, left, right, self.manifest.max_tokens)
        caps.cap(analysed, left, right, scores, self._rescore)
        return scores

    def score_texts(self, texts: list[Normalised]) -> NDArray[np.float32]:
        """Analyse the texts, and score the first half against the second."""
        analysed, positions = self.featurizer.analyse(texts)
        return self.score(analysed, positions[: len(texts) // 2], positions[len(texts) // 2 :])

    def _score(
        self, analysed: Analysed, left: Positions, right: Positions, limit: float
    ) -> NDArray[np.float32]:
        scores, undecided, limited = self._judge_without_network(analysed, left, right)
        left, right = left[undecided], right[undecided]
        lengths = analysed.lengths(left, right)
        if len(undecided) and lengths.max() > limit:
            long = lengths > limit
            scores[undecided[long]] = self._score_windows(analysed, left[long], right[long])
            undecided, left, right, lengths = undecided[~long], left[~long], right[~long], lengths[~long]
        scores[undecided] = self._run_network(analysed, left, right, lengths)
        if limited:
            limits = characters.score_by_characters(list(limited.values()), self.manifest.threshold)
            scores[list(limited)] = np.minimum(scores[list(limited)], limits)
        return scores

    def _rescore(self, texts: list[Normalised]) -> NDArray[np.float32]:
        analysed, positions = self.featurizer.analyse(texts)
        return self._score(
            analysed, positions[: len(texts) // 2], positions[len(texts) // 2 :], self.manifest.max_tokens
        )

    def _judge_without_network(
        self, analysed: Analysed, left: Positions, right: Positions
    ) -> tuple[NDArray[np.float32], Positions, dict[int, tuple[str, str]]]:
        """Scores so far, the pairs that the network must judge, and the characters that limit some pairs."""
        scores = np.ones(len(left), np.float32)
        undecided, limited = [], {}
        texts, word_counts = analysed.normalised, analysed.texts.word_counts
        has_words = ((word_counts[left] > 0) & (word_counts[right] > 0)).tolist()
        for pair, (i, j) in enumerate(zip(left.tolist(), right.tolist(), strict=True)):
            (a, literal_a, _, _), (b, literal_b, _, _) = texts[i], texts[j]
            if has_words[pair] and a != b and a.isascii() and b.isascii():
                undecided.append(pair)
            elif a == b or literal_a or literal_b or not a or not b:
                scores[pair] = bool(a) and a == b
            else:
                readings = characters.read(a), characters.read(b)
                if parts := characters.parts_to_compare(a, b, *readings):
                    limited[pair] = parts
                if not (readings[0].unreadable or readings[1].unreadable):
                    undecided.append(pair)
        return scores, np.array(undecided, np.int64), limited

    def _run_network(
        self, analysed: Analysed, left: Positions, right: Positions, lengths: NDArray[np.int32]
    ) -> NDArray[np.float32]:
        if not self.manifest.symmetric:
            left, right = analysed.in_order(left, right)
        scores = np.empty(len(left), np.float32)
        for batch, length in batches_by_length(lengths, _BATCH_TOKENS[self.graph.device]):
            scores[batch] = self.graph.run(
                self.featurizer.graph_inputs(analysed, left[batch], right[batch], length)
            )
        return np.minimum(scores, _BELOW_ONE)

    def _score_windows(self, analysed: Analysed, left: Positions, right: Positions) -> NDArray[np.float32]:
        texts = analysed.normalised
        splits = [windows.split(texts[i].text, texts[j].text) for i, j in zip(left, right, strict=True)]
        cut, at = self.featurizer.analyse(
            _part_of(texts[whole], text)
            for i, j, split in zip(left, right, splits, strict=True)
            for window in split.windows
            for whole, text in zip(sorted((i, j), key=texts.__getitem__), window[:2], strict=True)
        )
        at_a, at_b = at.reshape(-1, 2).T.copy()
        # The graph takes any length, so a window of many short pieces is read whole.
        scores = self._score(cut, at_a, at_b, limit=np.inf)
        contrasts = Contrast.changes(cut.texts, at_a, at_b)
        return np.minimum(windows.combine(splits, scores, contrasts), _BELOW_ONE)


def _part_of(whole: Normalised, text: str) -> Normalised:
    """It keeps its case, unless folding that changed the text's length."""
    at = whole.text.find(text) if len(whole.cased) == len(whole.text) else -1
    return Normalised(text, cased=whole.cased[at : at + len(text)] if at >= 0 else "", topic=whole.topic)


def batches_by_length(lengths: NDArray[np.int32], budget: int) -> Iterator[tuple[Positions, int]]:
    """Positions of like length, longest first, with at most `budget` tokens once padded to that length."""
    order = lengths.argsort(kind="stable")
    end = len(order)
    while end:
        length = int(lengths[order[end - 1]])
        start = max(end - max(budget // length, 1), 0)
        yield order[start:end], length
        end = start
