"""Starts the tiers and rules that a model names."""

import numpy as np

from paracade.embedders.words import WordEmbedder
from paracade.errors import ModelError
from paracade.features import Analysed, Featurizer, Positions
from paracade.model.folder import Model
from paracade.model.graph import Graph
from paracade.model.manifest import RESTORE
from paracade.scoring.batch import PairBatch, Scores, Setup
from paracade.scoring.route import Route
from paracade.scoring.rules.base import Rule
from paracade.scoring.rules.same_text import SameText
from paracade.scoring.tiers.base import Tier
from paracade.scoring.tiers.gate import GATE
from paracade.text import Normalised
from paracade.text.rows import TextRows

# What a folder gets if it names none. These never change, so that it keeps its scores.
_FORMAT_1_RULES = "lone_word", "spaced_letters", "characters", "windows"
_FORMAT_1_WORD_RULES = "lone_word", "spaced_letters", "long_words", "shared_opening", "characters", "windows"
_TRIAL_PAIR = [Normalised("where is my order?"), Normalised("my order has not arrived")]


class Scorer:
    """A loaded model, which gives pairs of normalised texts their probabilities."""

    def __init__(
        self, model: Model, device: str = "cpu", featurizer: Featurizer | None = None, early_exit: bool = True
    ) -> None:
        self.model = model
        self.manifest = model.manifest
        self.featurizer = featurizer or model.featurizer()
        self.graph = Graph(model, device)
        expected = self.featurizer.embedder.token_width, " ".join(self.featurizer.feature_names)
        if (self.graph.token_width, self.graph.features) != expected:
            raise ModelError(f"{model.where} is damaged: its graph does not fit its manifest. {RESTORE}")
        if self.graph.device == "cuda":
            analysed, left, right, _ = PairBatch.of(self.featurizer, _TRIAL_PAIR)
            length = analysed.lengths(left, right).item()
            self.graph.try_out(self.featurizer.graph_inputs(analysed, left, right, length))
        usual_tiers = ("gate", "cascades") if GATE in model.files else ("cascades",)
        reads_words = isinstance(self.featurizer.embedder, WordEmbedder)
        usual_rules = _FORMAT_1_WORD_RULES if reads_words else _FORMAT_1_RULES
        tiers: list[Tier] = model.parts(Tier, self.manifest.tiers, usual_tiers)
        self.tiers = [tier for tier in tiers if early_exit or not tier.is_early_exit]
        self.rules: list[Rule] = model.parts(Rule, self.manifest.rules, usual_rules)
        if all(tier.is_early_exit for tier in tiers):
            raise ModelError(f"{model.where} is damaged: it names no tier that scores every pair. {RESTORE}")
        #: Whether a normalised text is not in the model's language, if one of its rules can tell.
        self.is_foreign = next((rule for rule in self.rules if rule.knows_language), SameText()).is_foreign
        setup = Setup(model, self.featurizer, self.graph, self.is_foreign)
        for part in (*self.tiers, *self.rules):
            part.start(setup)
        self._route = Route(setup, [SameText(), *self.rules], self.tiers)

    def score(self, analysed: Analysed, left: Positions, right: Positions) -> Scores:
        return self._route.score([], PairBatch(analysed, left, right))

    def score_texts(self, texts: list[Normalised], judges: list[str] | None = None) -> Scores:
        """Score the first half of the texts against the second. `judges` is as for `Route.score`."""
        return self._route.score([] if judges is None else judges, PairBatch.of(self.featurizer, texts))

    def score_rows(
        self, texts: TextRows, left: Positions, right: Positions, threshold: float | None = None
    ) -> Scores:
        """With a `threshold`, a pair that is clearly under it may get only an estimate of its score."""
        scores = np.full(len(left), np.nan, np.float32)
        if threshold is not None:
            for rule in self.rules:
                rule.estimate_misses(texts.strings, left, right, threshold, scores)
        if len(rest := np.flatnonzero(np.isnan(scores))):
            pairs = PairBatch.among(self.featurizer, texts, left[rest], right[rest])
            scores[rest] = self._route.score([], pairs, threshold)
        return scores
