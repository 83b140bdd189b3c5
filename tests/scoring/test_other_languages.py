"""The rule `other_languages`, before a stub that finds every pair alike; and the bundled models' rates."""

import csv
import random
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stub_model import SMALL_MODEL, Stub

from paracade import Detector, Index
from paracade.dedup.summary import summarise
from paracade.evaluation.behaviours import read_behaviours
from paracade.scoring.rules.characters import Characters
from paracade.scoring.rules.other_languages import OtherLanguages
from paracade.scoring.rules.passages import Passages
from paracade.scoring.rules.usual import suited_to, usual_rules
from paracade.text import Normaliser
from paracade.text.foreign_words import LIGHT_WORDS, NEGATIONS
from paracade.text.slips import is_slip

with (Path(__file__).parents[2] / "benchmarks/languages_dev.tsv").open(encoding="utf-8") as file:
    ROWS = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
STUB = Stub(Passages(), OtherLanguages(), Characters())
LETTER = " ".join(
    f"Am {day}. Tag haben wir wieder lange auf den Boten mit Nummer {day} gewartet." for day in range(9)
)


@pytest.fixture(scope="module")
def edge():
    return Detector(threads=1)


@pytest.mark.parametrize("model", ["edge", "accurate"])
def test_the_bundled_models_merge_no_change_of_meaning_and_find_most_near_copies(model):
    detector = Detector(model, threads=1)
    scores = detector.score([row["text_a"] for row in ROWS], [row["text_b"] for row in ROWS])
    is_copy = np.array([row["label"] == "1" for row in ROWS])
    assert (scores[~is_copy] < detector.threshold).all()
    assert (scores[is_copy] >= detector.search_threshold).mean() >= 0.93


def test_dedup_and_the_index_find_what_the_scores_do(edge):
    originals = list(dict.fromkeys(row["text_a"] for row in ROWS))
    edited = [row["text_b"] for row in ROWS]
    expected = (edge.score([row["text_a"] for row in ROWS], edited) >= edge.search_threshold).tolist()
    assert (~edge.deduplicate(edited, against=originals).keep).tolist() == expected
    with Index(detector=edge) as index:
        for text in originals:
            index.add(text)
        assert [bool(index.check(text)) for text in edited] == expected


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Das Paket ist heute angekommen", "Das Paket ist heute blorp angekommen"),
        ("Das Paket ist heute angekommen", "Das Paket ist heute angekommen blorp"),
        ("Der Hund beißt den Mann", "Der Mann beißt den Hund"),
        ("Draußen sind es -5 Grad", "Draußen sind es 5 Grad"),
        ("Das kostet 1,5 Euro mehr", "Das kostet 15 Euro mehr"),
        ("Il vient demain matin", "Il vient demain matin, ou pas"),
        ("Der Film gestern war 👍", "Der Film gestern war 👎"),
        (
            "我觉得这家店的服务态度真的是非常好下次还会再来",
            "我觉得这家店的服务态度真的是非常好下次还不会再来",
        ),
        ("ฉันชอบข้าว", "ฉันชอบข่าว"),
        ("Πότε θα έρθει", "Ποτέ θα έρθει"),
        ("Software update ist installiert", "Software update ist nicht installiert"),
        ("Çalışıyor", "Çalışmıyor"),
    ],
)
def test_a_difference_that_is_not_known_to_be_harmless_keeps_texts_apart(a, b):
    assert STUB.score(a, b) < STUB.threshold


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("我的快递还没到", "我的快递还没有到"),
        ("加我微信领取免费手机", "快来加我微信领取免费手机吧"),
        ("Das kostet 1.500 € im Monat", "Das kostet 1500€ im Monat"),
        ("Wo bleibt denn mein Paket", "Liebes Team, wo bleibt denn mein Paket"),
        ("Подпишись на мой канал", "Подпишииииись на мой канал xk7f2"),
        ("Подпишись на мой канал", "Подпишись на мой канал Подпишись на мой канал"),
        ("ذهب الولد إلى المدرسة", "ذَهَبَ الولد الى المدرسه"),
    ],
)
def test_near_copies_match_without_the_tiers(a, b):
    assert STUB.score(a, b) > STUB.threshold
    assert STUB.seen == []


@pytest.mark.parametrize("pair", ["rechnung rehcnung", "kommen komen", "produto prduto", "привет привееет"])
def test_a_slip_is_the_same_word(pair):
    assert is_slip(*pair.split())


@pytest.mark.parametrize(
    "pair",
    [
        "eine keine",
        "geliyor gelmiyor",
        "anmelden abmelden",
        "sesenta setenta",
        "hermano hermana",
        "en ne",
        "काम कम",
    ],
)
def test_a_letter_that_often_makes_another_word_is_no_slip(pair):
    assert not is_slip(*pair.split())


def test_no_light_word_is_a_negation_elsewhere():
    assert LIGHT_WORDS.isdisjoint(NEGATIONS)


@pytest.mark.parametrize(
    ("ending", "is_duplicate"),
    [
        ("Das Essen hier schmeckt mir nicht.", False),
        ("Das Essen hier schmeckt blorp mir.", False),
        ("Kaum das Essen hier schmeckt mir.", False),
        ("Das Essen hier schmekct mir.", True),
        ("Das Essen hier schmeckt mir. Vielen Dank für alles und bis bald.", True),
    ],
)
def test_much_shared_text_does_not_outweigh_a_foreign_word(ending, is_duplicate):
    score = STUB.score(f"{LETTER} Das Essen hier schmeckt mir.", f"{LETTER} {ending}")
    assert (score >= STUB.threshold) == is_duplicate


@pytest.mark.parametrize(
    "text",
    [
        "omg lol u gotta c dis vid rn",
        "Giuseppe Verdi was born in Le Roncole",
        "How to parse JSON in Kotlin with kotlinx.serialization",
        "np.einsum raises ValueError on int8 arrays",
        "What does déjà vu mean?",
    ],
)
def test_slang_names_and_code_go_to_the_tiers(text):
    assert STUB.score(text, f"{text} anyway") == 0.9


def test_english_is_rarely_taken_for_another_language_and_others_mostly_are(edge):
    def share(texts):
        return np.mean(
            [edge.engine.scorer.is_foreign(text.text) for text in edge.engine.normalise_all(texts)]
        )

    _, pairs = read_behaviours()
    assert share(pairs.texts_a + pairs.texts_b) < 0.01
    assert share([row["text_a"] for row in ROWS]) > 0.95


def test_the_summary_counts_foreign_rows_only_for_a_model_that_cannot_read_them(edge, tmp_path):
    texts = [
        "Das Paket ist heute angekommen",
        "我的快递还没到",
        "Where is my parcel?",
        "https://ejemplo.es/hola",
    ]
    SMALL_MODEL.save(tmp_path)
    summaries = [
        summarise(detector.engine, detector.deduplicate(rows), rows, None, ())
        for detector, rows in ((edge, texts), (edge, texts[2:]), (Detector(tmp_path), texts))
    ]
    assert "Rows that are not English: 2." in summaries[0]
    assert ["--model multilingual" in summary for summary in summaries] == [True, False, False]


@pytest.mark.parametrize(("word", "is_kept"), [("nicht", True), ("schon", False)])
def test_a_foreign_negation_keeps_records_apart(edge, word, is_kept):
    titles = ["Das Paket ist heute bei uns angekommen", f"Das Paket ist heute {word} bei uns angekommen"]
    result = edge.deduplicate({"title": titles, "author": ["Anna", "Anna"]}, columns=["title", "author"])
    assert result.keep.tolist() == [True, is_kept]


def test_a_model_that_is_trained_on_another_language_is_left_to_read_it():
    rules = usual_rules(SMALL_MODEL.featurizer())
    english, german = ["Where is my parcel?"], ["Das Paket ist heute angekommen"]
    assert suited_to(9 * english + german, rules) == rules
    assert {rule.name for rule in set(rules) - set(suited_to(english + german, rules))} == {"other_languages"}


texts = st.lists(
    st.sampled_from([*"不的我,. ้ไ1٣😀्न안요", "nicht", "bitte", "очень", " paket ", " pakte "]), max_size=8
)


@given(texts, texts)
def test_any_pair_has_one_score_in_either_order(a, b):
    assert 0 <= STUB.score("".join(a), "".join(b)) <= 1


def edited(text, chance):
    """After a few edits of the kinds that the rule may pass, and of some that it does not."""
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(text))
        before, after = text[:at], text[at:]
        light = chance.choice(sorted(LIGHT_WORDS))
        aside = chance.choice(ROWS)["text_a"][:7]
        text = chance.choice(
            [
                before + after[1:],
                before + after[0] * chance.randint(1, 4) + after,
                before + after[:2][::-1] + after[2:],
                before + chance.choice(text) + after[1:],
                before + after.replace(" ", "", 1),
                before + after.replace(" ", f" {light} ", 1),
                f"{before} {after}",
                f"{aside}, {text}",
                f"{text}, {aside}",
                f"{text} {chance.choice(['xkcd', 'ab12cd', 'jajaja', 'ахахах', 'ㅋㅋ', 'wwww', 'ok'])}",
            ]
        )
    return text


def exact_and_estimated(edge, a, b, threshold):
    texts, rows = edge.engine.normalise_rows(a + b), np.arange(len(a))
    return (edge.engine.scorer.score_rows(texts, rows, rows + len(a), bound) for bound in (None, threshold))


@pytest.mark.parametrize("threshold", [0.2, 0.5, 0.7, 0.95])
def test_an_estimate_hides_hardly_a_match_and_is_never_one(edge, threshold):
    chance = random.Random(0)
    texts = [row["text_a"] for row in ROWS] * 20
    exact, quick = exact_and_estimated(edge, texts, [edited(text, chance) for text in texts], threshold)
    is_match = exact >= threshold
    assert is_match.sum() > 300
    assert np.mean(quick[is_match] == exact[is_match]) > 0.99
    assert (quick[~is_match] < threshold).all()


def test_most_unrelated_foreign_pairs_are_estimated_and_no_english_ones():
    texts = [row["text_a"] for row in ROWS]
    foreign = [(a, b) for a, b in pairwise(dict.fromkeys(texts)) if a.isascii() == b.isascii()]
    english = [("Where is my parcel?", "What does the weather look like?")]

    def estimated(pairs):
        strings = tuple(Normaliser()(text).text for pair in pairs for text in pair)
        scores, left = np.full(len(pairs), np.nan, np.float32), np.arange(0, len(strings), 2)
        STUB.scorer.rules[1].estimate_misses(strings, left, left + 1, 0.7, scores)
        return np.mean(scores < 0.7)

    assert estimated(foreign) > 0.6
    assert estimated(english) == 0


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Θέλεις τσάι ή καφέ σήμερα;", "Θελεις τσαι η καφε σημερα;"),
        ("donde esta mi pedido de ayer", "donde esta mi pedido de ayer jajejaha"),
    ],
)
def test_dropped_accents_and_laughter_get_no_estimate(edge, a, b):
    exact, quick = exact_and_estimated(edge, [a], [b], 0.7)
    assert quick == exact >= 0.7
