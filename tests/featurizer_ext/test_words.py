import numpy as np
import pytest
import textbook
import textbook_words
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from paracade.featurizer_ext import kernels
from paracade.text.disguises import _undisguise, undisguise
from paracade.text.language import ENGLISH

WORDS = ["the", "to", "not", "two", "hot", "cold", "warm", "lock", "unlock", "oslo", "bern", "free"]
PIECES = [
    "[UNK]",
    *WORDS,
    *"abcdefghijklmnoprstuvwy0123.-+#",
    *(f"##{char}" for char in "abcdeiklmnorst0123"),
]
FRAGMENTS = [
    *WORDS,
    "fr33",
    "relock",
    "encode",
    "decode",
    "don't",
    "2",
    "-2",
    "x",
    "quiz",
    *".,-+#@$!…",
    "*~",
    "🔥",
    "日本",
]
phrases = st.lists(st.sampled_from([f + gap for f in FRAGMENTS for gap in ("", " ", " ")]), max_size=10)
pairs = st.tuples(phrases.map("".join), phrases.map("".join)) | phrases.flatmap(
    lambda parts: st.permutations(parts).map(lambda moved: ("".join(parts), "".join(moved)))
)

random = np.random.default_rng(0)
ARRAYS = (
    random.integers(-127, 128, (len(PIECES), 64), np.int8),
    *random.uniform(0.1, 3, (2, len(PIECES))).astype("f"),
)
SENSES = np.round(127 * random.choice([-1, 1], (len(PIECES), 32)) / 32**0.5).astype(np.int8)
SENSES[PIECES.index("warm")], SENSES[PIECES.index("cold")] = (
    SENSES[PIECES.index("hot")],
    -SENSES[PIECES.index("hot")],
)
LEXICON = textbook.Lexicon(PIECES, *ARRAYS)
FIRST, SECOND = np.array([0]), np.array([1])


def lexemes(*texts):
    tokens = kernels.Tokens(kernels.Texts(list(texts), ENGLISH.lists), kernels.Vocabulary(PIECES))
    return kernels.Lexemes(kernels.Embedded(tokens, kernels.Table(*ARRAYS)), SENSES)


def hints(a, b):
    """For each text, a dictionary for each word."""
    read = lexemes(a, b)
    tokens = kernels.word_inputs(read, FIRST, SECOND, max(*read.counts, 1))[1].tolist()
    return [
        [dict(zip(kernels.WORD_HINTS, row, strict=True)) for row in tokens[at][: read.counts[at]]]
        for at in (0, 1)
    ]


def column(a, b, name):
    return [round(word[name], 2) for word in hints(a, b)[0]]


@given(pairs)
def test_each_words_hints_agree_with_the_textbook(pair):
    for found, texts in zip(hints(*pair), (pair, pair[::-1]), strict=True):
        for word, expected in zip(found, textbook_words.hints(LEXICON, PIECES, SENSES, *texts), strict=True):
            # A word of several pieces is rounded to int8.
            assert {name: word[name] for name in expected} == pytest.approx(
                {name: float(x) for name, x in expected.items()}, abs=0.02
            )
        least = textbook_words.letters_found(*(textbook_words.read_words(LEXICON, text) for text in texts))
        assert all(word["letters_found"] >= share - 1e-6 for word, share in zip(found, least, strict=True))


@given(pairs)
def test_the_features_sum_up_the_hints(pair):
    features = kernels.match_features(lexemes(*pair), FIRST, SECOND).reshape(-1, 2)
    found, (a, b) = (
        dict(zip(kernels.MATCH_MEASURES, features, strict=True)),
        map(textbook_words.measures, hints(*pair)),
    )
    assert_allclose([found[name] for name in a], [sorted([a[name], b[name]]) for name in a], atol=1e-4)


@given(pairs, st.integers(1, 12))
def test_inputs_are_exactly_the_same_in_either_order_and_without_vector_instructions(pair, length):
    read = lexemes(*pair)
    swapped = kernels.word_inputs(read, SECOND, FIRST, length, portable=True)
    for ours, theirs in zip(kernels.word_inputs(read, FIRST, SECOND, length), swapped, strict=True):
        assert_array_equal(ours, theirs[::-1])


@given(st.lists(pairs, min_size=1, max_size=3), st.integers(1, 12))
def test_inputs_are_the_same_from_the_matches_that_the_features_kept(some, length):
    read = lexemes(*(text for pair in some for text in pair))
    left = np.arange(2 * len(some))
    fresh = kernels.word_inputs(read, left, left ^ 1, length)
    kernels.match_features(read, left[1:], left[1:] ^ 1)
    for kept, expected in zip(kernels.word_inputs(read, left, left ^ 1, length), fresh, strict=True):
        assert_array_equal(kept, expected)


def test_features_are_the_same_when_there_are_too_many_matches_to_keep():
    read, many = lexemes("oslo to the bern " * 20, "not bern to oslo " * 20), np.zeros(500, np.int64)
    assert (kernels.match_features(read, many, many + 1) == kernels.match_features(read, FIRST, SECOND)).all()


def test_padding_is_masked_and_holds_nothing():
    pieces, tokens, cosines, mask = kernels.word_inputs(lexemes("hot, to", "cold"), FIRST, SECOND, 3)
    assert pieces.tolist() == [[PIECES.index("hot"), PIECES.index("to"), 0], [PIECES.index("cold"), 0, 0]]
    assert mask[..., 0].tolist() == [[1, 1, 0], [1, 0, 0]]
    assert not tokens[mask[..., 0] == 0].any()
    assert (cosines[0] > -2).tolist() == [[True, False, False], [True, False, False], [False] * 3]


def test_swapped_words_have_moved_and_have_other_neighbours():
    a, b = "oslo to the bern", "bern to the oslo"
    assert [share > 0 for share in column(a, b, "moved_forward")] == [True, True, True, False]
    assert [share > 0 for share in column(a, b, "moved_back")] == [False, True, True, True]
    assert column(a, b, "same_before") == [0, 0, 1, 0]
    assert column(a, a + " hot", "moved_forward") == [0] * 4


def test_a_synonym_is_a_partner_and_an_opposite_is_marked():
    assert column("to hot", "to warm", "same_before") == [1, 1]
    assert column("to hot", "to cold", "opposite")[1] > 0.9
    assert column("lock encode", "unlock decode", "other_prefix") == [1, 1]


def test_letters_are_found_through_a_disguise_and_not_by_chance():
    assert column("f r e e b3rn", "free bern", "letters_found") == [1] * 5
    assert column("cold warm", "free bern", "letters_found") == [0, 0]


def test_letters_in_an_order_that_no_word_has_are_scrambled():
    assert column("x7k2p 55821 3.11 warm", "hot", "scrambled") == [1, 0, 0, 0]
    wordlike, jumbled = column("holock kclhlw", "hot", "scrambled")
    assert wordlike < 0.1 and jumbled > 0.4


def test_a_words_context_is_the_other_texts_vector():
    assert column("hot cold", "hot", "context_cosine")[0] == 1
    assert column("hot cold", "hot", "context_cosine")[1] < 0.5


def test_senses_must_fit_the_table():
    tokens = kernels.Tokens(kernels.Texts([], ENGLISH.lists), kernels.Vocabulary(PIECES))
    with pytest.raises(ValueError, match="do not fit"):
        kernels.Lexemes(kernels.Embedded(tokens, kernels.Table(*ARRAYS)), SENSES[1:])


@settings(max_examples=3000)
@given(st.lists(st.sampled_from([*"ab .*-'123@$!€é", "aa", "fr", " a "]), max_size=10).map("".join))
def test_no_disguise_lies_outside_its_span(text):
    assert undisguise(text) == _undisguise(text)
    is_unusual = kernels.disguised_span(text) != (0, 0) or kernels.longest_run(text) >= 6
    assert kernels.unusual_texts(("plain", text), 6) == [1] * is_unusual


def test_a_disguised_span_has_whole_words():
    assert kernels.disguised_span("look, 2 of them! 🔥") == (0, 0)
    assert kernels.disguised_span("get fr33 and coool things") == (4, 18)
