"""Feature kernels. Pair `i` is texts `left[i]` and `right[i]`. A ratio with nothing to divide by is 0.

Texts are cut into units. A word is a run of ASCII letters and of digits; it spans an apostrophe between
letters, a full stop between digits and a thousands comma, and is compared without apostrophes and commas.
A run of letters in another script is a word, and so is a run of one symbol. A run of one punctuation mark is
a unit but no word. Words and n-grams are compared by 32-bit hashes.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

#: The best vector instructions that this processor has: portable, avx2, avx512-vnni, neon or neon-dot.
INSTRUCTIONS: str
MATCH_MEASURES: tuple[str, ...]
PAIR_MEASURES: tuple[str, ...]
SEARCH_WIDTH: int
TOKEN_HINTS: tuple[str, ...]
WORD_HINTS: tuple[str, ...]

@final
class WordLists:
    """All that the kernels know of a language. A prefix has at most five letters."""

    def __init__(
        self,
        negations: Collection[str],
        number_words: Mapping[str, int],
        articles: Collection[str],
        prefixes: Collection[str],
    ) -> None: ...

@final
class Profile:
    """Weights that tell other languages from one: 2**15 for runs of three letters, then 2**17 for words."""

    def __init__(self, weights: NDArray[np.int8]) -> None: ...
    def foreignness(self, text: str) -> int:
        """The sum over the runs of a to z, apostrophes and digits that have no digit and at most 24 places.

        A run's weights add up to x, of which 64x / (64 + |x|) counts, rounded towards 0. They are those of
        its trigrams, with two edges before it and one after, at five bits a place (0 for an edge, then the
        letters, then the apostrophe); and that of the top 17 bits of its 32-bit FNV-1a hash.
        """

class Forms:
    """Normalised texts that are no Python objects until they are read, in order of first appearance."""

    def __len__(self) -> int: ...
    def __getitem__(self, at: int) -> str: ...
    def in_order(self) -> list[str]:
        """The form of each text that it was given, or "" if that has none."""
    @property
    def positions(self) -> NDArray[np.int64]:
        """Where the form of each text that it was given is, or -1 if that has none."""

@final
class PlainForms(Forms):
    """The distinct results of `plain_form` for some raw texts."""

    def __init__(self, texts: list[str], drops_mentions: bool) -> None: ...

@final
class ChosenForms(Forms):
    """Some rows of texts that are normalised already, each row once."""

    def __init__(self, texts: tuple[str, ...], rows: NDArray[np.int64]) -> None: ...

@final
class Unmatched:
    """Finds the words of a normalised text that its pair lacks in any spelling, if the two are not English.

    They are not if they have only other scripts' letters, and more of them than digits; or only Latin ones,
    and their foreignness reaches, for each, `least_foreignness` or `per_character` times its length.
    """

    def __init__(
        self, light_words: Collection[str], profile: Profile, least_foreignness: float, per_character: float
    ) -> None: ...
    def shares(
        self, texts: tuple[str, ...], left: NDArray[np.int64], right: NDArray[np.int64]
    ) -> NDArray[np.float32]:
        """[pairs, 2]: the size of a text's unmatched words, and of the clauses with one, over the longer's.

        Each is the higher of the two texts', and 0 for English or a text of 100 characters. A word is matched
        if the other text has its letters in a row, or a word with nearly the same kinds of letter. So is any
        that is light, has a digit or an optional mark, or may be laughter or a code. In a script without
        spaces each character is a word, and among more than ten it stands for no clause.
        """

@final
class Texts:
    """Normalised texts with their units and n-gram sets. Any `forms` come before `texts`.

    `Lexemes`, `contrast_features` and `sketches` refuse texts that were read without `lists`.
    """

    def __init__(
        self, texts: list[str], lists: WordLists | None = None, forms: Forms | None = None
    ) -> None: ...
    def __len__(self) -> int: ...
    @property
    def word_counts(self) -> NDArray[np.int32]: ...

@final
class Vocabulary:
    """WordPieces, with "##" before those that continue a word. The first stands for unknown tokens.

    Pieces are compared by 64-bit hashes. One of over 256 characters is found only as a whole word.
    """

    def __init__(self, pieces: list[str]) -> None: ...
    def __len__(self) -> int: ...

@final
class Tokens:
    """Each word's longest pieces from the left. A character in no piece is one unknown token.

    Any other unit is one token, the piece for its first character.
    """

    def __init__(self, texts: Texts, vocabulary: Vocabulary) -> None: ...
    @property
    def counts(self) -> NDArray[np.int32]: ...
    def ids(self) -> NDArray[np.int32]:
        """Every text's ids, end to end."""

@final
class Table:
    """A vector for each piece, as a direction at any scale and a length, and each piece's IDF."""

    def __init__(
        self, directions: NDArray[np.int8], lengths: NDArray[np.float32], idf: NDArray[np.float32]
    ) -> None: ...

@final
class Embedded:
    """Tokens with their TF-IDF weights and sentence vectors. A word's IDF is the highest of its pieces'."""

    def __init__(self, tokens: Tokens, table: Table) -> None: ...
    @property
    def tokens(self) -> Tokens: ...
    @property
    def vectors(self) -> NDArray[np.float32]:
        """[texts, width]: the sum of each text's rows, with length 1 or 0."""

@final
class Lexemes:
    """Each text's units, less the marks that only part or quote words, and a flourish of marks on its end.

    A text of nothing else keeps those. A word's vector is the sum of its pieces' rows. It is known, and has a
    sense, if it is one piece.
    """

    def __init__(self, embedded: Embedded, senses: NDArray[np.int8]) -> None: ...
    @property
    def counts(self) -> NDArray[np.int32]: ...

@final
class WordGate:
    """Estimates a pair's logit and that estimate's error. A layer is x @ weights[:-1] + weights[-1].

    A word is relu(rows[places[its piece]] + hints(its `WORD_HINTS`)), and its state is relu(bigrams(the word
    before it, or 0, beside it)). A text is the highest, the mean and the first of its first 256 states. From
    texts u and v and the features f, as (f - standardising[0]) * standardising[1], the logit and log(error)
    are output(f, relu(second(relu(first(u + v, |u - v|, f))))). States have 32 values, and the other hidden
    layers a multiple of that.
    """

    def __init__(
        self,
        places: NDArray[np.int32],
        rows: NDArray[np.float32],
        hints: NDArray[np.float32],
        bigrams: NDArray[np.float32],
        standardising: NDArray[np.float32],
        first: NDArray[np.float32],
        second: NDArray[np.float32],
        output: NDArray[np.float32],
    ) -> None: ...
    def judge(
        self,
        lexemes: Lexemes,
        left: NDArray[np.int64],
        right: NDArray[np.int64],
        features: NDArray[np.float32],
        low: float,
        high: float,
        caution: float,
        most_error: float,
        portable: bool = False,
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The sigmoid of each logit, and its doubt, which is 0 for a pair that is settled.

        A doubt is (caution * error - min(caution * most_error, max(low - logit, logit - high))) / 0.03,
        clipped to between 0 and 1.
        """

@final
class Bags:
    """Each text's keys, end to end, and how many each text has. The weights of a repeated key add up."""

    def __init__(
        self, keys: NDArray[np.int64], sizes: NDArray[np.int64], weights: NDArray[np.float32] | None = None
    ) -> None: ...
    def __len__(self) -> int: ...

def bag_overlaps(bags: Bags, left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.int32]:
    """The distinct keys that each pair shares."""

def bag_cosines(bags: Bags, left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.float32]:
    """The cosine of each pair's weights, which are 1 unless given."""

def dot_products(
    vectors: NDArray[np.float32], left: NDArray[np.int64], right: NDArray[np.int64]
) -> NDArray[np.float32]:
    """The dot product of each pair's rows."""

def ngram_counts(texts: Texts, left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.int32]:
    """[pairs, 6, 3]: of the distinct word 1-, 2-, 3- and character 2-, 3-, 4-grams, how many are shared, in
    the left text and in the right."""

def ngram_overlaps(texts: Texts, left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.float32]:
    """[pairs, 12]: for the sets of word 1-, 2-, 3- and character 2-, 3-, 4-grams, the intersection over the
    union and over the smaller set."""

def subsequence_lengths(texts: Texts, left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.int32]:
    """The characters in each pair's longest common subsequence."""

def subsequence_length(a: str, b: str) -> int:
    """The same for one pair of strings."""

def substring_lengths(texts: Texts, left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.int32]:
    """The characters in each pair's longest common substring."""

def sequence_features(texts: Texts, left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.float32]:
    """[pairs, 8]: the longest common subsequence of characters and of words and the longest common substring,
    each over the longer and over the shorter text; then log(1 + words) of the shorter and the longer."""

def contrast_features(texts: Texts, left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.float32]:
    """[pairs, 5]: log(1 + count) of the distinct numbers that are shared, then of those that are not, on the
    side with fewer and with more; whether the counts of negations differ; whether both have one.

    A word's number is its digits and full stops, with a minus sign that follows a space or starts the text,
    or else its entry in the number words.
    """

def tfidf_features(
    embedded: Embedded, left: NDArray[np.int64], right: NDArray[np.int64]
) -> NDArray[np.float32]:
    """[pairs, 3]: the TF-IDF cosine of the words, then log(1 + weight) that is not shared, less and more."""

def vector_features(
    embedded: Embedded, left: NDArray[np.int64], right: NDArray[np.int64]
) -> NDArray[np.float32]:
    """[pairs, 4]: the cosine of the sentence vectors; then, of the sums of the rows that only one text has,
    their cosine and log(1 + length) of the shorter and the longer."""

def network_inputs(
    embedded: Embedded, left: NDArray[np.int64], right: NDArray[np.int64], length: int
) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.float32]]:
    """Tokens, cosines and mask, with the left texts first and then the right, padded or cut to `length`.

    tokens   [2 * pairs, length, width + hints]: each token's unit vector and `TOKEN_HINTS`; 0 for padding.
    cosines  [2 * pairs, length, length]: to each token of the other text; -10,000 for padding.
    mask     [2 * pairs, length, 1]
    """

def word_inputs(
    lexemes: Lexemes, left: NDArray[np.int64], right: NDArray[np.int64], length: int, portable: bool = False
) -> tuple[NDArray[np.int32], NDArray[np.float32], NDArray[np.float32], NDArray[np.float32]]:
    """Each word's piece with the longest row, [2 * pairs, length], and then as `network_inputs` for words.

    The tokens are `WORD_HINTS` alone. Copies of a word are paired off as twins, first those with the same
    neighbours. Among the words that are left, a cosine gives way to a higher likeness of sense, of value, or
    of spelling if one is not known, and the likest above 0.5 is a word's partner, as its twin would be.

    best_cosine, context_cosine  to any word of the other text, and to its sentence vector
    twin, likeness               whether it has a twin; 1 then, or else its best likeness
    same_before, same_after      whether its partner has the same neighbour, skipping articles
    moved_forward, moved_back    x / (x + 0.5), where x is the idf hints of the words that it has crossed
    misspelling, near_spelling   its best share of letters in order with a word that is left; the second is
                                 for two known words
    letters_found                the share of its letters in runs of four that the other text has, with
                                 spaces, doubles and disguises undone; 1 for a twin
    synonym, opposite            how far the product of two senses is from 0.35 to 1, or from -0.35 to -1
    other_prefix                 whether a word that is left has its stem after another prefix, or none
    same_number                  whether the other text has its number
    weight, idf                  its vector's length, and its rarest piece's IDF over 12
    number, negation, known      what it is
    tag, pause                   whether "#" comes before it, and a mark such as a comma after it
    scrambled                    for a word with letters that is not known: 1 if it switches twice between
                                 letters and digits, or else how far the mean surprise of its letter pairs,
                                 among those of the vocabulary's first pieces, is from 3.5 to 6.5 bits
    """

def match_features(
    lexemes: Lexemes, left: NDArray[np.int64], right: NDArray[np.int64]
) -> NDArray[np.float32]:
    """[pairs, 24]: each of `MATCH_MEASURES` on each text's first 256 words, the less and then the more.

    `lexemes` keeps the matched words of the last call, up to 16 MB, for `word_inputs` and `WordGate`.
    A word misses its weight, times 1 less its likeness or the square of letters_found, whichever is more.

    cosine_cover, match_cover    the mean best_cosine by weight, and the share of weight that is not missed
    missing, worst_missing       log(1 + weight) that is missed, and the most that one word misses
    stray                        as missing, with each word's times 1 less its context_cosine
    letter_cover                 the share of the text's letters that is found
    twin_share, run_share        the means of twin and of same_after
    moved, words                 log(1 + x) of the moves times their idf hints, and of the count of words
    opposite, other_prefix       the largest of those hints
    """

def gate_scores(
    features: NDArray[np.float32],
    hidden: NDArray[np.float32],
    biases: NDArray[np.float32],
    weights: NDArray[np.float32],
    bias: float,
) -> NDArray[np.float32]:
    """sigmoid(relu(features @ hidden.T + biases) @ weights + bias), for each pair by itself."""

def plain_form(text: str, drops_mentions: bool = False) -> str | None:
    """What the normaliser makes of a common kind of text, or None for any other.

    Such a text has at most 2,048 characters: ASCII, the commonest accented letters and marks, emoji and
    Chinese. It has no sign of a link, or of markup but "&amp;", and no mentions but those between spaces that
    `drops_mentions` drops.
    """

def longest_run(text: str) -> int:
    """The most characters in a row without a space."""

def aligned(array: NDArray[Any]) -> NDArray[Any]:
    """The array or a copy, starting on a cache line of 64 bytes, so that a row spans as few as it can."""

def string_lengths(values: Iterable[Any]) -> NDArray[np.int64]:
    """Each one's length, or -1 if it is no `str`."""

def strings_at(texts: tuple[str, ...], rows: NDArray[np.int64]) -> tuple[str, ...]:
    """Those in these rows."""

def first_copies(texts: tuple[str, ...]) -> NDArray[np.int64]:
    """For each, the first row that has the same string."""

def disguised_span(text: str) -> tuple[int, int]:
    """The start and end of the words that show a stand-in for a letter or a stretched one, and all between.

    It is the whole text if that has spaced letters, and (0, 0) if it has none of these signs.
    """

def unusual_texts(texts: tuple[str, ...], long_run: int) -> list[int]:
    """The rows that have a `disguised_span`, or whose `longest_run` is at least `long_run`."""

def lone_word_pairs(
    texts: tuple[str, ...], left: NDArray[np.int64], right: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Whether one text has one distinct word and the other four or more, and either is under 25 long.

    A word here is a letter from a to z and more of those or apostrophes. It follows no "#", "_", apostrophe,
    letter or digit.
    """

def triggered_pairs(
    texts: Texts,
    word_counts: NDArray[np.int32],
    token_counts: NDArray[np.int32],
    left: NDArray[np.int64],
    right: NDArray[np.int64],
    triggers: NDArray[np.int32],
    profile: Profile | None = None,
) -> list[list[int]]:
    """For each row of `triggers`, the pairs in which one of `PAIR_MEASURES` reaches that row's value for it.

    same, wordless, not_ascii  1 if the texts are equal, if either has no word, and if either is not ASCII
    word_ratio                 the larger count of words over the smaller, or over 1, rounded down
    tokens                     the larger count of tokens
    unspaced_run               the most characters in a row without a space
    spaced_letters             the most lone letters, a to z, in a row with one of " .*-" between each two
    shared_edge                the most characters that both texts start with, or end with
    stretch                    the most copies of one letter, a to z, in a row, or 0 if that is under 3
    foreignness                the higher of the two by `profile`, or 0 without one; also 0 if, after a word
                               of either, the sum so far is at most -64, less 3 for each character left
    other_script               1 if either has a word of letters other than a to z
    """

def sketches(
    texts: Texts,
) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.float32], NDArray[np.uint64]]:
    """For each text: two vectors of `SEARCH_WIDTH`, at any scale, that hash its character n-grams and its
    numbers; the share of it that is not ASCII; and four bits set for each of its numbers."""

def nearest(
    queries: NDArray[np.int8],
    rows: NDArray[np.int8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    labels: NDArray[np.int32],
    label: int,
    count: int,
    floor: int,
    portable: bool = False,
    wide: bool = True,
) -> tuple[NDArray[np.int64], NDArray[np.int16]]:
    """[queries, count] twice: the rows with the highest dot products above `floor`, and those products.

    A query sees the rows from its start to before its end that have `label`. The best comes first, and the
    lower row among equals. Unused places hold -1 and `floor`. No vector may be longer than 180.
    `portable` leaves out the vector instructions, and `wide` allows AVX-512 or ARM's dot product.
    """

def signs_of(vectors: NDArray[np.int8]) -> NDArray[np.uint64]:
    """[vectors, 2]: a bit for each number of a search vector, which is set if it is negative."""

def nearest_by_signs(
    queries: NDArray[np.int8],
    rows: NDArray[np.int8],
    signs: NDArray[np.uint64],
    is_seen: NDArray[np.bool_],
    listed: int,
    count: int,
    floor: int,
) -> tuple[NDArray[np.int64], NDArray[np.int16]]:
    """As `nearest`, among a shortlist of the rows that are seen.

    It is the `listed` rows whose signs differ from the query's in the fewest places, the first among equals.
    """

class Filing:
    """Rows by their cells. `cells` is [rows, cells of each], with -1 for none."""

    def __init__(self, cells: NDArray[np.int32]) -> None: ...

def nearest_in_cells(
    queries: NDArray[np.int8],
    visitors: Filing,
    rows: NDArray[np.int8],
    members: Filing,
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    count: int,
    floor: int,
) -> tuple[NDArray[np.int64], NDArray[np.int16]]:
    """As `nearest`, among the rows that share a cell with the query. One that shares two is found once."""

def sums_by_cell(vectors: NDArray[np.int8], cells: NDArray[np.int64], count: int) -> NDArray[np.int32]:
    """[count, SEARCH_WIDTH]: the sum of the vectors in each cell."""

LONGEST_QUERY: int

def neighbour_subsequences(
    queries: tuple[str, ...], targets: tuple[str, ...], rows: NDArray[np.int64]
) -> NDArray[np.int64]:
    """[3, queries, neighbours]: the lengths of the common subsequence, the longer text and the shorter.

    All are -1 where the row is, and the first also for a query that is longer than `LONGEST_QUERY`.
    """

def join_step(
    texts: NDArray[np.int64],
    neighbours: NDArray[np.int64],
    rounds: NDArray[np.uint8],
    tried: NDArray[np.int64],
    scores: NDArray[np.float32],
    threshold: float,
    representatives: NDArray[np.int64],
    best_rows: NDArray[np.int64],
    best_scores: NDArray[np.float32],
) -> None:
    """Decide, in order, each text whose representative is -1 and for which enough is known.

    A text takes the best-scoring representative of its neighbours in round 1, the lower among equals, or
    if that is under the threshold, of those in rounds 1 and 2. If that is too, it represents itself.
    A neighbour in round 0 is passed over. The best row and score go to the last two arrays, or -1 twice.

    `tried` is [texts, neighbours + 1], and starts as -1. It gains the rows against which a text must be
    scored. The caller puts their scores at the same places in `scores`, and calls again until it gains none.
    """
