import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paracade.featurizer_ext import kernels
from paracade.text import Normalised, Normaliser, rows
from paracade.text.rows import TextRows

RAW = st.lists(
    st.sampled_from(["", "Hi  there", "hi there", "Привет 1", "https://a.com/b", "é…", "<b>x</b>"])
)
NORMALISED = st.lists(
    st.builds(Normalised, st.text("ab", max_size=2), st.booleans(), st.sampled_from(["", "A"]), st.just(""))
)


@given(RAW, st.sampled_from([(), ("links", "mentions"), ("numbers",)]))
def test_rows_are_normalised_as_each_text_is(texts, ignore):
    normaliser = Normaliser(ignore)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows, "_AT_ONCE", 3)
        assert list(TextRows.normalised(normaliser, texts, normaliser)) == list(map(normaliser, texts))


@given(NORMALISED, NORMALISED, st.randoms())
def test_rows_are_joined_and_taken_as_a_list_is(first, second, chance):
    joined, expected = TextRows.of(first) + TextRows.of(second), first + second
    assert [joined[row] for row in range(len(joined))] == expected
    chosen = chance.choices(range(len(expected)), k=len(expected))
    assert list(joined.take(np.array(chosen, np.int64))) == [expected[row] for row in chosen]


@given(st.lists(st.text("aé好🔥\0", max_size=2)).map(tuple))
def test_each_string_is_given_its_first_copy(texts):
    assert kernels.first_copies(texts).tolist() == list(map(texts.index, texts))


def test_strings_with_one_hash_stay_apart():
    class Colliding(str):
        def __hash__(self):
            return 7

    assert kernels.first_copies(tuple(map(Colliding, "abcba"))).tolist() == [0, 1, 2, 1, 0]


def test_chosen_forms_have_each_row_once():
    forms = kernels.ChosenForms(("é", "好 🔥", "", "unused"), np.array([1, 0, 1, 2]))
    assert (list(forms), forms.positions.tolist()) == (["好 🔥", "é", ""], [0, 1, 0, 2])


@pytest.mark.parametrize("row", [-1, 1, 2])
@pytest.mark.parametrize("kernel", [kernels.ChosenForms, kernels.strings_at])
def test_a_row_that_is_no_string_is_refused(kernel, row):
    with pytest.raises(ValueError, match="not one of the strings"):
        kernel(("a", None), np.array([row]))
