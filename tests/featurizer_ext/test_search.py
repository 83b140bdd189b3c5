import re
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq

from paracade.dedup.joining import Joiner
from paracade.featurizer_ext import kernels
from paracade.search.candidates import Candidates
from paracade.search.cells import Cells, Probes, centres_for
from paracade.search.centres import fit_centres, nearest_centres
from paracade.search.effort import effort_for
from paracade.search.screen import are_fragments, numbers_allow
from paracade.search.vectors import LENGTH
from paracade.text.disguises import undisguise
from paracade.text.language import ENGLISH


def best_of(seen, products, count, floor):
    best = sorted([(-products[row], row) for row in seen if products[row] > floor] + [(-floor, -1)] * count)[
        :count
    ]
    return [row for _, row in best], [-negated for negated, _ in best]


def vectors(random, count, distinct, is_even=False):
    """Drawn from a few, so that there are ties. Unless `is_even`, some have all their length in one place."""
    powers = random.choice([1, 1 if is_even else 15], (distinct, 1))
    found = random.normal(size=(distinct, kernels.SEARCH_WIDTH)) ** powers
    found = np.rint(LENGTH * found / np.linalg.norm(found, axis=1, keepdims=True)).astype(np.int8)
    return found[random.integers(distinct, size=count)]


@pytest.mark.parametrize("instructions", [{"portable": True}, {"wide": False}, {}])
@given(st.integers(0, 2**32), st.integers(1, 450), st.integers(1, 12), st.integers(-17000, 3000))
def test_nearest_agrees_with_sorting_every_product(instructions, seed, size, count, floor):
    random = np.random.default_rng(seed)
    queries, rows = np.split(vectors(random, size + 17, 40, is_even=seed % 2), [17])
    starts, ends = np.sort(random.integers(size + 1, size=(2, 17)), axis=0)
    labels = random.integers(2, size=size).astype(np.int32)
    found, dots = kernels.nearest(queries, rows, starts, ends, labels, 1, count, floor, **instructions)
    for query, products in enumerate(queries.astype(int) @ rows.astype(int).T):
        seen = [row for row in range(starts[query], ends[query]) if labels[row] and products[row] > floor]
        best = sorted(seen, key=lambda row: -products[row])[:count]
        assert found[query].tolist() == best + [-1] * (count - len(best))
        assert dots[query].tolist() == products[best].tolist() + [floor] * (count - len(best))


@given(
    st.integers(0, 2**32), st.integers(1, 900), st.integers(1, 12), st.integers(-17000, 3000), st.booleans()
)
def test_nearest_in_cells_agrees_with_sorting_every_product(seed, size, count, floor, is_even):
    random = np.random.default_rng(seed)
    queries, rows = np.split(vectors(random, size + 40, 40, is_even), [40])
    homes, probes = (random.integers(-1, 3, (len(side), 2), np.int32) for side in (rows, queries))
    starts, ends = np.sort(random.integers(size + 1, size=(2, 40)), axis=0)
    filed = queries, kernels.Filing(probes), rows, kernels.Filing(homes)
    found, dots = kernels.nearest_in_cells(*filed, starts, ends, count, floor)
    for query, products in enumerate(queries.astype(int) @ rows.astype(int).T):
        seen = np.flatnonzero((np.isin(homes, probes[query]) & (homes >= 0)).any(axis=1))
        seen = seen[(starts[query] <= seen) & (seen < ends[query])]
        assert (found[query].tolist(), dots[query].tolist()) == best_of(seen, products, count, floor)


@given(st.integers(0, 2**32), st.integers(1, 600), st.integers(1, 200), st.integers(1, 12))
def test_nearest_by_signs_ranks_the_rows_whose_signs_differ_least(seed, size, listed, count):
    random = np.random.default_rng(seed)
    queries, rows = np.split(vectors(random, size + 3, 40), [3])
    is_seen = random.random(size) < 0.7
    found, dots = kernels.nearest_by_signs(
        queries, rows, kernels.signs_of(rows), is_seen, listed, count, -2000
    )
    for query, products in enumerate(queries.astype(int) @ rows.astype(int).T):
        differing = ((queries[query] < 0) != (rows < 0)).sum(axis=1)
        seen = sorted(np.flatnonzero(is_seen), key=differing.__getitem__)[:listed]
        assert (found[query].tolist(), dots[query].tolist()) == best_of(seen, products, count, -2000)


@given(st.lists(st.text("abé你😀", max_size=200), min_size=1, max_size=4), st.sampled_from([1, 7]))
def test_neighbour_subsequences_agree_with_rapidfuzz(texts, repeats):
    texts = tuple(text * repeats for text in texts)
    rows = np.tile(np.arange(-1, len(texts)), (len(texts), 1))
    for own, found in zip(
        texts, kernels.neighbour_subsequences(texts, texts, rows).transpose(1, 2, 0), strict=True
    ):
        common = [
            LCSseq.similarity(own, other) if len(own) <= kernels.LONGEST_QUERY else -1 for other in texts
        ]
        lengths = [sorted((len(own), len(other)), reverse=True) for other in texts]
        assert found.tolist() == [[-1, -1, -1], *np.column_stack([common, lengths]).tolist()]


@given(st.integers(0, 2**32), st.integers(1, 30))
def test_joining_in_steps_is_joining_one_text_at_a_time(seed, block):
    random = np.random.default_rng(seed)
    scores = random.choice(np.float32([-1, 0.1, 0.1, 0.3, 0.6, 0.9]), (30, 30))
    rows = (random.random((30, 4)) * np.arange(30)[:, None]).astype(np.int64)
    similarities = random.choice([np.nan, 1.05, 1.2], (30, 4))
    similarities[0] = np.nan
    effort = effort_for(10**6)
    joiner = Joiner(SimpleNamespace(texts=rows, score=lambda left, right: scores[left, right]), 0.5)
    parts = np.array_split(np.arange(30), block)
    joined = [joiner.join(part, Candidates(rows[part], similarities[part], effort)).rows for part in parts]
    representatives, expected = [], []
    for text, rounds in enumerate(Candidates(rows, similarities, effort).rounds_for_best()):
        for turn in (1, 2):
            others = [representatives[row] for row in rows[text, (rounds > 0) & (rounds <= turn)]]
            score, negated = max([(-1, 1), *((scores[text, other], -other) for other in others)])
            if score >= 0.5:
                break
        representatives.append(-negated if score >= 0.5 else text)
        expected.append(-negated)
    assert np.concatenate(joined).tolist() == expected


def test_centres_move_to_their_vectors_and_a_spare_one_stays():
    points = vectors(np.random.default_rng(0), 200, 3)
    centres = fit_centres(points, 20, 2)
    assert np.abs(centres[nearest_centres(points, centres, 1)[:, 0]] - points).max() <= 1
    assert np.linalg.norm(centres, axis=1) == pytest.approx(LENGTH, abs=3)
    spread = vectors(np.random.default_rng(0), 2000, 2000)
    fits = [(spread.astype(int) @ fit_centres(spread, 20, steps).T).max(axis=1).mean() for steps in (0, 1, 5)]
    assert fits[0] < fits[1] < fits[2]


def test_cells_find_their_targets_and_few_of_a_flood():
    points = np.unique(vectors(np.random.default_rng(0), 3000, 3000), axis=0)
    rows = np.arange(len(points))
    filed = np.concatenate([points, np.repeat(points[:1], 2000, axis=0)])
    probes = Probes.of(filed, centres_for(filed, map), 6)
    cells = Cells(filed, probes, is_target=np.arange(len(filed)) % 3 > 0)
    search = partial(cells.nearest, probes.cells[rows], 0 * rows, 0 * rows + len(filed), map, 2, points)
    found = search(10, 0).rows
    assert (found == rows[:, None]).any(axis=1).tolist() == (rows % 3 > 0).tolist()
    assert 200 < (search(900, 16_000 - LENGTH).rows[0] >= 0).sum() < 700


def test_nearest_refuses_rows_that_do_not_exist():
    rows, labels = np.zeros((3, kernels.SEARCH_WIDTH), np.int8), np.zeros(3, np.int32)
    with pytest.raises(IndexError):
        kernels.nearest(rows[:1], rows, np.array([0]), np.array([4]), labels, 0, 1, 0)
    with pytest.raises(ValueError, match="do not fit"):
        kernels.nearest(rows[:1], rows, np.array([0]), np.array([3]), labels[:2], 0, 1, 0)
    with pytest.raises(ValueError, match="do not fit"):
        filed = kernels.Filing(np.zeros((4, 1), np.int32))
        kernels.nearest_in_cells(rows, filed, rows, filed, np.arange(3), np.arange(3), 1, 0)
    for targets in (("a",), ("a", None)):
        with pytest.raises(ValueError, match="not one of the strings"):
            kernels.neighbour_subsequences(("a",), targets, np.array([[1]]))


@given(st.lists(st.text(max_size=40), min_size=1, max_size=5))
def test_a_texts_vector_is_its_own_and_fits_the_kernel(detector, texts):
    together = detector.engine.search.vectorise(texts).directions
    assert np.array_equal(together[-1:], detector.engine.search.vectorise(texts[-1:]).directions)
    assert np.linalg.norm(together, axis=1).max() < LENGTH + 6


@pytest.mark.parametrize(
    ("text", "near", "far"),
    [
        ("привет, как твои дела сегодня", "привет как твои дела сегодня!", "завтра будет сильный дождь"),
        ("今天天气很好我们去公园", "今天天气很好我们去公园吧", "这个产品的质量非常差"),
        ("🔥🎉💰", "🔥🔥🎉💰", "😢💔🌧"),
        ("order 48213 has shipped", "order 48213 was shipped", "order 48214 has shipped"),
    ],
)
def test_vectors_tell_apart_what_the_table_cannot(detector, text, near, far):
    own, close, distant = detector.engine.search.vectorise([text, near, far]).directions.astype(int)
    assert own @ close > max(own @ distant, 0.9 * LENGTH**2)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("get fr33 m0ney, ca$h 0ffer w!n!", "get free money, cash offer win!"),
        (
            "y0u 4r3 4n 1d10t, p455w0rd 8uy via9ra ki11 lov€",
            "you are 4n idiot, password buy viagra kill love",
        ),
        ("f r e e and f.r.e.e and freeee", "free and free and free"),
        ("the 1st of 30 at 5pm: user1234, $5, 10k, $10k, b2b, it's a b", None),
    ],
)
def test_the_search_sees_through_disguises_and_keeps_numbers(text, expected):
    assert undisguise(text) == (expected or text)


def test_only_the_nearest_neighbour_may_have_a_changed_number():
    texts = ["room 12", "room 13", "room 14", "room twelve", "room 12 floor 3", "a room"]
    numbers = kernels.sketches(kernels.Texts(texts, ENGLISH.lists))[3]
    assert numbers_allow(numbers[:1], numbers[None, 1:]).tolist() == [[True, False, True, True, True]]


def test_vectors_are_summed_by_cell():
    vectors = np.random.default_rng(0).integers(-127, 128, (50, kernels.SEARCH_WIDTH), np.int8)
    cells = np.arange(50) % 3 * 2
    expected = [vectors[cells == cell].sum(axis=0) for cell in range(5)]
    assert np.array_equal(kernels.sums_by_cell(vectors, cells, 5), expected)
    with pytest.raises(IndexError):
        kernels.sums_by_cell(vectors, cells, 4)


def is_fragment(a, b):
    return are_fragments((a, b), np.array([0]), np.array([1]))[0]


@given(*[st.lists(st.sampled_from([*"ab #_'é1", "cd ", " ef ", "gh ", " ij"]), max_size=14).map("".join)] * 2)
def test_lone_words_are_counted_as_a_pattern_counts_them(a, b):
    fewer, more = sorted(len(set(re.findall(r"(?<![#\w'])[a-z][a-z']+", text))) for text in (a, b))
    expected = min(len(a), len(b)) <= 24 and fewer == 1 and more >= 4
    assert kernels.lone_word_pairs((a, b), np.array([0, 1]), np.array([1, 0])).tolist() == [expected] * 2


def test_a_word_is_a_fragment_of_a_sentence_but_not_of_its_own_padding():
    assert is_fragment("shuffle", "its 2015 and still shuffling to this song")
    for padded in (
        "cool cool cool cool cool",
        "cool 🔥 🎉 💰 ✨",
        "cool #a #summer #beach #sun",
        "wow so cool",
    ):
        assert not is_fragment("cool", padded)
