"""Adds up the evidence of the fields, in the manner of Fellegi and Sunter, with no labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from paracade.engine import Engine
from paracade.records.codes import without_zero_fraction
from paracade.records.field import MOST_FOR, Field, Floats, ScorePairs
from paracade.records.record import SEPARATOR, cells_of
from paracade.text import Normalised
from paracade.text.analysed import Positions
from paracade.text.rows import TextRows

_PRIOR_LOG_ODDS = -4.0
#: Only a copy scores 1.
_HIGHEST = 0.9999
_BATCH = 2048


class RecordScorer:
    """Scores pairs among some different records, which are known by their positions."""

    def __init__(self, engine: Engine, records: Sequence[str], uses_model: bool = True) -> None:
        self._engine = engine
        self._model: ScorePairs | None = self._score_cells if uses_model else None
        self.fields = list(map(Field, normalise_columns(engine, records)))
        self.lead = max(self.fields, key=lambda field: (not field.is_code, field.salience))
        self.lead.leads = True

    def similarities(self, left: Positions, right: Positions) -> Floats:
        """[fields, pairs]"""
        return np.array([field.similarities(left, right, self._model) for field in self.fields])

    def score(self, left: Positions, right: Positions, prune: bool = False) -> NDArray[np.float32]:
        """With `prune`, a pair gets 0 as soon as the fields that are left could not lift it to 0.05."""
        evidence = np.full((len(self.fields), len(left)), MOST_FOR)
        live = np.arange(len(left))
        # Codes are the cheapest to compare, and the leading field rules out the most.
        order = sorted(self.fields, key=lambda field: (not field.is_code, not field.leads))
        for at, field in enumerate(order):
            pair = left[live], right[live]
            evidence[at, live] = field.evidence(*pair, field.similarities(*pair, self._model))
            if prune and field is not order[-1]:
                live = live[_log_odds(evidence[:, live]) > -3]
        scores = np.zeros(len(left), np.float32)
        scores[live] = np.minimum((1 + np.tanh(_log_odds(evidence[:, live]) / 2)) / 2, _HIGHEST)
        scores[np.all([field.ids[left] == field.ids[right] for field in self.fields], axis=0)] = 1
        return scores

    def _score_cells(self, a: list[Normalised], b: list[Normalised]) -> NDArray[np.float32]:
        batches = (slice(start, start + _BATCH) for start in range(0, len(a), _BATCH))
        return np.concatenate([self._engine.search.score(a[batch], b[batch]) for batch in batches])


def normalise_columns(engine: Engine, records: Sequence[str]) -> list[list[Normalised]]:
    columns = []
    for cells in zip(*map(cells_of, records), strict=True):
        unique = list(dict.fromkeys(cells))
        normalised = engine.normalise_all(list(map(without_zero_fraction, unique)))
        by_cell = dict(zip(unique, normalised, strict=True))
        columns.append([by_cell[cell] for cell in cells])
    return columns


def normalise_records(engine: Engine, records: list[str]) -> TextRows:
    """Each as one text, which is empty if all its cells are."""
    rows = ([cell.text for cell in cells] for cells in zip(*normalise_columns(engine, records), strict=True))
    return TextRows.of(Normalised(SEPARATOR.join(cells) if any(cells) else "") for cells in rows)


def _log_odds(evidence: Floats) -> Floats:
    """Fields tend to agree together, so the second strongest agreement counts a half, the next a third..."""
    agreements = -np.sort(-np.maximum(evidence, 0), axis=0)
    shares = 1 / np.arange(1, len(evidence) + 1)
    total = (shares[:, None] * agreements).sum(axis=0) + np.minimum(evidence, 0).sum(axis=0)
    return np.asarray(_PRIOR_LOG_ODDS + total)
