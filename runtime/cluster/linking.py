"""Scores each text against the nearest of its candidates from all the cells, as one machine would."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from paracade.cluster.columns import empty, strings_of, texts_of
from paracade.cluster.workers import Loader
from paracade.dedup.passes import Pace
from paracade.dedup.pool import RowScorer
from paracade.dedup.run import Settings
from paracade.scoring.batch import Scores
from paracade.scoring.threshold import reaches
from paracade.search.candidates import Candidates
from paracade.search.effort import Effort
from paracade.search.screen import are_near_copies
from paracade.text.analysed import Positions

MATCHES = empty("row", "representative", "score", "is_near")
_BLOCK = 4096
#: A miss that scores this share of the threshold is a near one.
_NEAR_MISS = 0.25
#: A row with a match is also linked to so many other candidates, if they are so similar.
_SPARES, _SPARE_SIMILARITY = 3, 1.1
#: The links of a flood go unscored if, of this many spread over them, this share match.
_FLOOD_SAMPLE = 100
_FLOOD_SHARE = 0.75


def link(
    candidates: pd.DataFrame, load: Loader, settings: Settings, effort: Effort, texts: float
) -> pd.DataFrame:
    """The earlier rows whose clusters each row may join. The candidates are those of about so many texts."""
    pairs = _nearest_first(candidates)
    scores = np.full(len(pairs), -1, np.float32)
    is_first = ~pairs.duplicated("row").to_numpy()
    is_flood = is_first & pairs["is_flood"].to_numpy()
    flood = np.flatnonzero(is_flood)
    if len(flood) > _FLOOD_SAMPLE:
        sample = _score(pairs.iloc[flood[:: len(flood) // _FLOOD_SAMPLE]], load, settings, effort)
        # These only make components, in which each text is scored anyway.
        if reaches(sample, settings.threshold).mean() >= _FLOOD_SHARE:
            scores[flood] = 1
    search = load().engine.search.settings
    pace = Pace(effort, search)
    for places, similarities in _blocks(pairs, pace.effort.neighbours):
        rounds = Candidates(places, similarities, pace.effort).rounds_for_best()
        is_matched = scores[places[:, 0]] == 1
        for turn in (1, 2):
            chosen = (rounds == turn) & ~is_matched[:, None]
            scores[places[chosen]] = _score(pairs.iloc[places[chosen]], load, settings, effort)
            is_matched |= (chosen & reaches(scores[places], settings.threshold)).any(axis=1)
        pace.note(is_matched, texts / is_first.sum())
    scored = pairs[["row", "earlier", "similarity"]].assign(score=scores, is_flood=is_flood)
    return _likely_links(scored, settings.threshold, _SPARE_SIMILARITY - search.screen_slack)


def _likely_links(pairs: pd.DataFrame, threshold: float, spare_similarity: float) -> pd.DataFrame:
    """A row's matches and a few unscored candidates, or if it has no match, its nearest miss.

    A row that matches a duplicate may fail against that one's representative, and then needs the others.
    """
    pairs = pairs.sort_values(["score", "similarity"], ascending=False, kind="stable")
    scores = pairs["score"].to_numpy()
    is_match = reaches(scores, threshold)
    has_match = pairs["row"].isin(pairs["row"][is_match])
    is_spare = has_match & (scores < 0) & (pairs["similarity"] >= spare_similarity)
    is_spare &= is_spare.groupby(pairs["row"]).cumsum() <= _SPARES
    is_near_miss = ~pairs.duplicated("row") & (scores >= _NEAR_MISS * threshold)
    links = pairs.drop(columns="similarity").assign(is_match=is_match)
    return links[is_match | is_spare | is_near_miss]


def best_references(
    candidates: pd.DataFrame, load: Loader, settings: Settings, effort: Effort
) -> pd.DataFrame:
    """For each row that matches a reference text, the best, and the earliest among equals."""
    neighbours = effort.adjusted(load().engine.search.settings).neighbours
    pairs = _nearest_first(candidates).groupby("row").head(neighbours)
    if pairs.empty:
        return MATCHES
    blocks = (pairs.iloc[start : start + _BLOCK] for start in range(0, len(pairs), _BLOCK))
    scores = np.concatenate([_score(block, load, settings, effort) for block in blocks])
    pairs = pairs.assign(score=scores)[reaches(scores, settings.threshold)]
    best = pairs.sort_values(["score", "earlier"], ascending=[False, True]).drop_duplicates("row")
    is_near = are_near_copies(strings_of(best["text"]), strings_of(best["earlier_text"]))
    return best.assign(representative=best["earlier"], is_near=is_near)[list(MATCHES)]


def _nearest_first(candidates: pd.DataFrame) -> pd.DataFrame:
    keys = ["row", "dot", "earlier", "is_flood"]
    ordered = candidates.reset_index(drop=True).sort_values(keys, ascending=[True, False, True, False])
    return ordered.drop_duplicates(["row", "earlier"], ignore_index=True)


def _blocks(pairs: pd.DataFrame, neighbours: int) -> Iterator[tuple[Positions, NDArray[np.float64]]]:
    """[rows, neighbours] twice: the places of each row's nearest pairs or -1, and their similarities."""
    firsts = np.flatnonzero(~pairs.duplicated("row"))
    ends = np.append(firsts[1:], len(pairs))
    similarities = np.append(pairs["similarity"], np.nan)
    for start in range(0, len(firsts), _BLOCK):
        places = firsts[start : start + _BLOCK, None] + np.arange(neighbours)
        places[places >= ends[start : start + _BLOCK, None]] = -1
        yield places, similarities[places]


def _score(pairs: pd.DataFrame, load: Loader, settings: Settings, effort: Effort) -> Scores:
    engine = load().engine
    threshold = settings.threshold if effort.estimates_misses else None
    texts = texts_of(pairs) + texts_of(pairs, "earlier_")
    # A text in many pairs is named by its first place, so that it is analysed once.
    rows = np.concatenate([pairs["row"], pairs["earlier"]])
    _, firsts, places = np.unique(rows, return_index=True, return_inverse=True)
    with ThreadPoolExecutor(engine.threads, "paracade") as threads:
        scorer = RowScorer(texts, engine.search, settings.level == "near_copy", threads, threshold)
        return scorer.score(*firsts[places].reshape(2, -1))
