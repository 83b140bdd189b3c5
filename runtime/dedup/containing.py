"""Adds, to the rows that repeat a reference text, those in which one stands."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from paracade.dedup.copies import Distinct
from paracade.dedup.result import Deduplication
from paracade.engine import Engine
from paracade.scoring.comparison import Match, match_of_duplicate
from paracade.scoring.threshold import reaches
from paracade.search.containment import CANDIDATES, Known, Sighting, sightings
from paracade.search.postings import Postings
from paracade.search.skeletons import container_terms, known_terms
from paracade.text.analysed import Positions

_BLOCK = 256


def with_contained(
    engine: Engine, result: Deduplication, texts: list[str], own: Distinct, reference: Distinct, level: Match
) -> Deduplication:
    """It changes the arrays of `result`. A row gets its best-scoring reference text, and the first place."""
    spans = np.full((len(texts), 2), -1)
    table = Postings(known_terms(list(reference.texts.strings), reference.groups))
    # The place is in the row as it is spelled, so exact copies are each searched.
    rows = np.flatnonzero(result.keep & np.isin(own.items, own.searchable()))
    for start in range(0, len(rows), _BLOCK):
        found = _sightings(engine, rows[start : start + _BLOCK], texts, own, reference, table)
        if not found:
            continue
        parts = engine.normalise_all([texts[row][slice(*seen.span)] for row, seen in found])
        known = [reference.texts[seen.row] for _, seen in found]
        scores = engine.search.score(parts, known, near_only=level == "near_copy")
        for at in np.flatnonzero(reaches(scores, 1 if level == "exact" else result.threshold)).tolist():
            row, seen = found[at]
            if result.keep[row] or scores[at] > result.score[row]:
                result.keep[row] = False
                result.reference[row] = reference.first_rows[seen.row]
                result.score[row] = scores[at]
                result.match[row] = match_of_duplicate(parts[at].text, known[at].text)
                result.nearest[row] = -1
                result.nearest_score[row] = np.nan
                spans[row] = seen.span
    return replace(result, span=spans)


def _sightings(
    engine: Engine, rows: Positions, texts: list[str], own: Distinct, reference: Distinct, table: Postings
) -> list[tuple[int, Sighting]]:
    items = own.items[rows]
    groups = own.groups[items]
    terms = container_terms(list(own.texts.take(items).strings), groups)
    found = []
    for row, group, keys in zip(rows.tolist(), groups.tolist(), terms.each(), strict=True):
        known = Known(reference.texts.__getitem__, table, partial(_are_in_group, reference, group))
        seen = sightings(texts[row], terms.keys[keys], known, engine.normaliser, CANDIDATES)
        found += [(row, sighting) for sighting in sorted(seen, key=lambda sighting: sighting.span)]
    return found


def _are_in_group(reference: Distinct, group: int, items: Positions) -> NDArray[np.bool_]:
    return np.asarray(reference.groups[items] == group, bool)
