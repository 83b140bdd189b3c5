import pickle
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import behaviours, prose, sentence

from paracade import Detector, InputError, LongTextWarning
from paracade.dedup import blocks, passes, pool
from paracade.dedup.copies import distinct
from paracade.inputs import normalise_within_limit
from paracade.search import effort
from paracade.search.settings import SearchSettings
from paracade.text import Normaliser
from paracade.text.rows import TextRows

CLOSE = "How do I close my account?"


def corpus(count, seed=0):
    """Sentences from a small grammar, with copies, fillers and typos, so that many are near each other."""
    chance, texts = random.Random(seed), []
    for _ in range(count):
        text = chance.choice(texts) if texts and chance.random() < 0.5 else sentence(chance)
        at = chance.randrange(len(text))
        texts.append(chance.choice([text, text.upper(), f"Well, {text}", text[:at] + text[at + 1 :]]))
    return texts


def check_clusters(detector, texts, result):
    rows, duplicates = np.arange(len(texts)), np.flatnonzero(~result.keep)
    leaders = result.representative[duplicates]
    assert np.array_equal(result.keep, result.representative == rows)
    assert (leaders < duplicates).all()
    assert result.keep[leaders].all()
    scores = detector.score([texts[i] for i in duplicates], [texts[i] for i in leaders])
    np.testing.assert_allclose(result.score[duplicates], scores, atol=1e-4)
    assert (result.score[duplicates] >= np.float32(result.threshold)).all()
    assert np.isnan(result.score[result.keep]).all()
    assert set(result.match[result.keep]) <= {None}


def same(a, b):
    return all(np.array_equal(x, getattr(b, name), name.endswith("score")) for name, x in vars(a).items())


@pytest.fixture(params=["thorough", "two stages", "cells"])
def any_size(request, monkeypatch):
    """Makes a few hundred texts take the path of a larger set."""
    if request.param != "thorough":
        monkeypatch.delitem(effort.EFFORTS, min(effort.EFFORTS))
        monkeypatch.setattr(blocks, "_BLOCK", 64)
    if request.param == "cells":
        monkeypatch.setattr(blocks, "EXACT_PRODUCTS", 20)


def test_each_kind_of_match_joins_the_earliest_row(detector, model_says):
    model_says(lambda a, b: 0.95 * ("close" in a and "close" in b))
    texts = [
        CLOSE,
        "I love cats",
        CLOSE.upper(),
        "How do I close my acount",
        "What is the way to close my account?",
    ]
    result = detector.deduplicate(texts)
    assert result.keep.tolist() == [True, True, False, False, False]
    assert result.representative.tolist() == [0, 1, 0, 0, 0]
    assert result.match.tolist() == [None, None, "exact", "near_copy", "paraphrase"]
    assert result.cluster_size.tolist() == [4, 1, 4, 4, 4]
    assert result.reference.tolist() == [-1] * 5
    assert detector.deduplicate(texts, level="near_copy").keep.tolist() == [True, True, False, False, True]
    assert detector.deduplicate(texts, level="exact").keep.tolist() == [True, True, False, True, True]
    assert detector.deduplicate(texts, threshold=1).keep.tolist() == [True, True, False, True, True]


def test_no_duplicate_is_chained_and_threads_change_nothing(detector, any_size):
    texts = corpus(400)
    result = detector.deduplicate(texts)
    check_clusters(detector, texts, result)
    assert {"exact", "near_copy"} <= set(result.match)
    assert result.keep.sum() < 260
    assert same(result, Detector(threads=1).deduplicate(texts))
    assert same(result, Detector(threads=3).deduplicate(texts))


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.sampled_from([0.1, 0.5, 0.9]))
def test_a_few_texts_join_as_scoring_every_kept_row_would_have_them(detector, seed, threshold):
    texts, expected, seen = corpus(10, seed), [], {}
    for row, text in enumerate(texts):
        kept = sorted(set(expected))
        scores = detector.score([text] * len(kept), [texts[other] for other in kept])
        best = kept[scores.argmax()] if kept and scores.max() >= threshold else row
        expected.append(seen.setdefault(" ".join(text.lower().split()), best))
    assert detector.deduplicate(texts, threshold=threshold).representative.tolist() == expected


def test_the_size_of_a_block_changes_nothing(detector, monkeypatch):
    monkeypatch.delitem(effort.EFFORTS, min(effort.EFFORTS))
    whole = detector.deduplicate(corpus(300))
    monkeypatch.setattr(blocks, "_BLOCK", 1)
    assert detector.deduplicate(corpus(300)).representative.tolist() == whole.representative.tolist()


def test_a_tie_goes_to_the_lower_row(detector, monkeypatch):
    texts = ["the red bicycle", "a red bicycle", "red bicycle"]
    monkeypatch.setattr(pool.Pool, "score", lambda _, left, right: np.where(left == 2, 0.9, 0.1).astype("f4"))
    assert detector.deduplicate(texts).representative.tolist() == [0, 1, 0]
    assert detector.deduplicate(["", "", texts[2]], against=texts[:2]).reference.tolist() == [-1, -1, 0]


def test_what_cosine_gets_wrong_is_kept_apart_and_disguises_are_joined(detector):
    _, *sides, labels = zip(*behaviours(), strict=True)
    texts = [text for pair in zip(*sides, strict=True) for text in pair]
    result = detector.deduplicate(texts, threshold=detector.threshold, groups=np.arange(len(texts)) // 2)
    assert (~result.keep[1::2]).tolist() == (detector.score(*sides) >= detector.threshold).tolist()
    assert np.mean(~result.keep[1::2] == (np.array(labels) == "1")) > 0.9


def test_missing_and_short_texts_are_kept_and_match_nothing(detector):
    texts = pd.Series(
        [None, None, "", " ", np.nan, pd.NA, "lol", "LOL @ann", CLOSE, CLOSE], index=range(10, 0, -1)
    )
    assert np.flatnonzero(~detector.deduplicate(texts).keep).tolist() == [7, 9]
    assert np.flatnonzero(~detector.deduplicate(texts, min_length=4).keep).tolist() == [9]
    assert detector.deduplicate(texts, against=texts, min_length=4).reference.tolist() == [-1] * 8 + [8, 8]


@pytest.mark.parametrize("texts", [[], [""], [CLOSE], ["@ann"]])
def test_next_to_nothing_is_no_fault(detector, texts):
    assert detector.deduplicate(texts).keep.tolist() == [True] * len(texts)
    assert detector.deduplicate(texts, against=[]).keep.all()
    assert detector.deduplicate([CLOSE + "!"], against=texts).keep.tolist() == [texts != [CLOSE]]


def test_other_scripts_links_and_long_texts(detector, any_size):
    chance, long = random.Random(0), prose(30)
    foreign = ["".join(chr(0x4E00 + chance.randrange(500)) for _ in range(20)) for _ in range(300)]
    texts = [*foreign, "https://example.com/a", long, foreign[7] + "吧", "https://example.com/b"]
    texts += ["https://example.com/a", "Well, " + long, long[:300] + prose(20, seed=1)]
    result = detector.deduplicate(texts)
    assert result.keep[:302].all()
    assert result.representative[302:].tolist() == [7, 303, 300, 301, 306]


def test_a_text_past_the_limit_matches_only_its_copies(detector):
    with pytest.warns(LongTextWarning, match="3 of the rows"):
        result = detector.deduplicate(["word " * 5000, "word " * 5001, "WORD " * 5000])
    assert result.representative.tolist() == [0, 1, 0]


def test_a_copy_past_the_limit_is_exact_for_a_model_that_reads_case():
    def normalise(texts):
        return TextRows.of(normalise_within_limit(Normaliser(), True, text) for text in texts)

    items = distinct([CLOSE + " " * 20_001, CLOSE], np.zeros(2, int), normalise, 0, cased=True)
    assert (items.items.tolist(), items.searchable().tolist()) == ([0, 0], [0])


@pytest.fixture
def scored(monkeypatch):
    """The size of each batch that the model is given."""
    sizes, score = [], pool.Pool.score
    monkeypatch.setattr(pool.Pool, "score", lambda self, a, b: sizes.append(len(a)) or score(self, a, b))
    return sizes


def test_a_template_costs_one_score_a_row_and_a_rewording_finds_its_number(
    detector, any_size, scored, model_says
):
    model_says(lambda a, b: 0.95 * (a.split()[2] == b.split()[2]))
    texts = [f"Your order {number} has been shipped" for number in range(5000, 5600)]
    result = detector.deduplicate([*texts, "Your order 5123 was shipped"])
    assert result.representative.tolist() == [*range(600), 123]
    assert sum(scored) < 700
    assert len(scored) < 40
    assert Detector(ignore=["numbers"]).deduplicate(texts).keep.sum() == 1


def test_a_flood_of_near_copies_is_one_cluster(detector, any_size, scored):
    marks = random.Random(0)
    texts = ["Win a free phone today at our shop" + "".join(marks.choices("!.?*~", k=3)) for _ in range(600)]
    assert detector.deduplicate(texts).keep.sum() == 1
    assert sum(scored) <= 2 * len(set(texts))


def test_the_effort_is_deepened_only_while_duplicates_are_many():
    usual = effort.effort_for(10**6)
    pace, least = passes.Pace(usual, SearchSettings()), []
    for share in (0.01, 0.2, 0.01):
        pace.note(np.arange(5000) < share * 5000)
        least.append(pace.effort.second_similarity)
    assert least == [usual.second_similarity, usual.deep_similarity, usual.second_similarity]


def test_a_part_of_a_corpus_gets_the_effort_of_the_whole():
    usual = effort.effort_for(10**6)
    poor, rich, crowded = (passes.effort_for_part(usual, share) for share in (0.02, 0.07, 0.3))
    assert (poor.deepened().second, rich.second) == (usual.second, usual.neighbours)
    assert [part.searches_again for part in (poor, rich, crowded)] == [False, False, True]


def test_a_text_that_loses_its_representative_may_join_another(detector, monkeypatch, model_says):
    """The last pass merges "c" into "b", which "d" does not match. It does match "a"."""
    scores = {("d", "c"): 0.95, ("d", "a"): 0.8, ("e", "a"): 0.9, ("f", "a"): 0.9}
    model_says(lambda a, b: scores.get((a[-1], b[-1]), 0.1))
    join = passes.Passes._join

    def merging(self, searches, scorer, effort, best, is_reported=False):
        is_crowded = join(self, searches, scorer, effort, best, is_reported)
        if not is_reported:
            best.rows[2], best.scores[2] = 1, 0.9
        return is_crowded

    monkeypatch.setattr(passes.Passes, "_join", merging)
    monkeypatch.setattr(passes, "_MOST_PASSES", 1)
    result = detector.deduplicate([f"This is the text {name}" for name in "abcdef"])
    assert result.representative.tolist() == [0, 1, 1, 0, 0, 0]


def test_in_a_large_set_only_misses_are_estimated(detector, monkeypatch):
    texts = corpus(400)
    exact = detector.deduplicate(texts)
    monkeypatch.setitem(effort.EFFORTS, 2000, effort.EFFORTS[2000]._replace(estimates_misses=True))
    quick = detector.deduplicate(texts)
    check_clusters(detector, texts, quick)
    assert np.mean(quick.keep == exact.keep) > 0.98
    assert np.nanmax(quick.nearest_score) < quick.threshold
    assert np.nanmax(abs(quick.nearest_score - exact.nearest_score)) > 1e-3


def test_a_later_pass_scores_no_pair_again(detector, monkeypatch, model_says):
    model_says(lambda a, b: 0.95 * (a[:12] == b[:12]))
    pairs, score = [], pool.Pool.score
    monkeypatch.setattr(
        pool.Pool, "score", lambda self, a, b: pairs.extend(zip(a, b, strict=True)) or score(self, a, b)
    )
    monkeypatch.setattr(passes.Passes, "_follow_representatives", lambda *_: [])
    assert detector.deduplicate(corpus(200)).keep.mean() < 0.8
    assert len(pairs) == len(set(pairs))


def test_each_group_is_deduplicated_as_if_alone(detector):
    texts, groups = corpus(240), [("a", 1), "b", None, np.nan, 7, "b"] * 40
    result = detector.deduplicate(texts, groups=groups)
    for places in ([0], [1, 5], [2, 3], [4]):
        rows = np.flatnonzero(np.isin(np.arange(240) % 6, places))
        alone = detector.deduplicate([texts[row] for row in rows])
        assert result.representative[rows].tolist() == rows[alone.representative].tolist()


def test_large_and_small_groups_stay_apart(detector, any_size):
    texts, groups = corpus(400), np.array([0, 1, 1, 2, 2, 2, 2, 2] * 50) + (np.arange(400) % 40 == 0) * 3
    result = detector.deduplicate(texts, groups=groups)
    check_clusters(detector, texts, result)
    assert np.array_equal(groups[result.representative], groups)
    assert not result.keep[groups == 2].all()


def test_rows_are_compared_with_a_reference_set_alone(detector, any_size):
    reference = ["", *corpus(300), CLOSE, CLOSE]
    texts = ["Do penguins fly?", "Do penguins fly?", CLOSE.lower(), "How can I close my account?"]
    texts += [f"Oh, {text}" for text in reference[1:200]]
    result = detector.deduplicate(texts, against=reference)
    assert result.reference[:4].tolist() == [-1, -1, 301, 301]
    assert result.match[:4].tolist() == [None, None, "exact", "near_copy"]
    assert result.representative.tolist() == list(range(len(texts)))
    assert np.array_equal(result.keep, result.reference < 0)
    assert result.keep.sum() < 10
    rows = np.flatnonzero(~result.keep)
    scores = detector.score([texts[row] for row in rows], [reference[at] for at in result.reference[rows]])
    np.testing.assert_allclose(result.score[rows], scores, atol=1e-4)


def test_groups_limit_a_reference_set(detector):
    texts, reference = [CLOSE, CLOSE + "!", CLOSE], [CLOSE, "Hello", CLOSE]
    result = detector.deduplicate(texts, groups=list("abc"), against=reference, against_groups=list("bca"))
    assert result.reference.tolist() == [2, 0, -1]


def test_a_kept_row_names_its_nearest_miss(detector, model_says):
    model_says(lambda a, b: 0.25 * (a[:3] == b[:3]))
    result = detector.deduplicate(["The parcel has arrived", "Zebras", "The parcel has not arrived"])
    assert result.nearest.tolist() == [-1, -1, 0]
    assert result.nearest_score[2] == 0.25


def test_progress_reaches_its_total(detector, any_size):
    calls = []
    detector.deduplicate(corpus(200), progress=lambda *call: calls.append(call))
    assert calls == sorted(calls)
    assert calls[-1][0] == calls[-1][1] > 100


def test_the_search_threshold_is_the_default_and_is_pickled():
    detector = Detector()
    detector.search_threshold = 0.25
    assert pickle.loads(pickle.dumps(detector)).deduplicate([]).threshold == 0.25


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 0}, "threshold is 0"),
        ({"threshold": float("nan")}, "threshold is nan"),
        ({"level": "loose"}, "no level 'loose'"),
        ({"min_length": -1}, "min_length is -1"),
        ({"groups": [1]}, "1 values for 2 texts"),
        ({"groups": "ab"}, "groups is a str"),
        ({"groups": [[1], [2]]}, "cannot be compared"),
        ({"against": "text"}, "against is one string"),
        ({"against": ["a"], "groups": [1, 2]}, "against_groups"),
    ],
)
def test_a_bad_option_is_named(detector, options, message):
    with pytest.raises(InputError, match=message):
        detector.deduplicate(["a", "b"], **options)
