"""The recipe's parts. A few listed words stand in for WordNet, and the bundled table for the teacher."""

import json
import random

import numpy as np
import pytest
from samples import labelled_rows

from paracade.featurizer_ext import kernels
from paracade.model.folder import Model
from paracade.training.pairs import Pairs
from paracade.training.recipe import other_meaning, same_meaning
from paracade.training.recipe.editor import Editor
from paracade.training.recipe.edits import edited_copies, edited_pairs
from paracade.training.recipe.mining import mine_pairs
from paracade.training.recipe.sources import SOURCES

TEXTS = sorted({a.lower() for a, _, _ in labelled_rows(400)})


class FewWords:
    def is_content(self, word):
        return word.isalpha() and word not in ("the", "a", "is", "from", "to", "and", "i")

    def verb_base(self, word):
        return {"chased": "chase", "sold": "sell"}.get(word)

    def is_noun(self, word):
        return self.is_content(word) and not self.verb_base(word)

    def is_telling(self, word):
        return word == "kettle"

    def participle(self, verb):
        return verb

    def opposites(self, word):
        return ["cold"] if word == "hot" else []

    def synonyms(self, word):
        return ["sofa"] if word == "couch" else []

    def relatives(self, word):
        return ["toaster"]

    def common_word(self, share):
        return "river"


def editor(seed=0):
    return Editor(random.Random(seed), FewWords(), TEXTS)


@pytest.mark.parametrize(
    ("edit", "text", "outcomes"),
    [
        (other_meaning.negation, "it is ready", {"it is not ready", "it isn't ready"}),
        (other_meaning.negation, "i can't pay", {"i can pay"}),
        (other_meaning.negation, "i sold it", {"i did not sell it", "i didn't sell it", "i never sold it"}),
        (other_meaning.opposite, "the tea is hot", {"the tea is cold"}),
        (other_meaning.other_word, "the kettle broke", {"the toaster broke", "the river broke"}),
        (other_meaning.swapped_roles, "from oslo to bern", {"from bern to oslo"}),
        (other_meaning.swapped_clause, "cats chased mice", {"mice chased cats", "cats was chased by mice"}),
        (same_meaning.passive, "the cat chased a moth.", {"a moth was chased by the cat."}),
        (same_meaning.reorder, "salt and pepper", {"pepper and salt"}),
        (same_meaning.synonym, "my couch", {"my sofa"}),
        (same_meaning.phrasing, "we don't know", {"we do not know"}),
        (same_meaning.slang, "thanks mate", {"thx mate"}),
    ],
)
def test_each_edit_makes_its_kind_of_change(edit, text, outcomes):
    assert {edit(editor(seed), text) for seed in range(40)} == outcomes


def test_a_changed_number_leaves_the_words_alone():
    edited = {other_meaning.number(editor(seed), "take 25 mg") for seed in range(30)}
    assert len(edited) > 10
    assert {(text.split()[0], text.split()[2]) for text in edited} == {("take", "mg")}


def test_edited_copies_are_seeded_and_have_both_labels():
    pairs = edited_copies(editor(), 200)
    assert list(pairs.rows()) == list(edited_copies(editor(), 200).rows())
    assert 0.3 < pairs.labels.mean() < 0.8


def test_an_edit_never_makes_a_duplicate_of_a_pair_that_was_none():
    assert not edited_pairs(editor(), Pairs.from_rows([("it is hot", "i sold 2", 0)]), 50).labels.any()


def test_mined_pairs_follow_the_teacher_except_across_a_changed_number():
    texts = [*TEXTS, "the parcel weighs 12 kilos in all", "the parcel weighs 13 kilos in all"]
    embedder = Model.load().featurizer().embedder
    teacher = embedder.embed(kernels.Texts(texts)).vectors.astype(np.float16)
    pairs = mine_pairs(texts, teacher, embedder, 400, seed=0)
    cosines = [teacher[texts.index(a)].astype(float) @ teacher[texts.index(b)] for a, b, _ in pairs.rows()]
    assert np.diff(pairs.labels[np.argsort(cosines)]).min() > -1e-3
    assert pairs.labels.min() < 0.01 < 0.8 < pairs.labels.max()
    assert set(texts[-2:]) not in [{a, b} for a, b, _ in pairs.rows()]


def test_the_sources_need_no_test_split(tmp_path):
    pit, multipit = "1\tT\ta\tb\t(5, 0)\n2\tU\ta\tb\t(0, 5)\n", "sentence1,sentence2,label\na,b,1\n"
    files = {
        "quora/train_partial.tsv": "id\tquestion1\tquestion2\tis_duplicate\n0\ta\tb\t1\n",
        "quora/dev.tsv": "1\tdev\tdev\t0\n",
        "paws/wiki_dev.tsv": "id\tsentence1\tsentence2\tlabel\n1\ta\ta\t1\n2\tb\tb\t0\n",
        "intents/banking77_train.csv": "text,category\na,x\n",
        "intents/clinc150.json": json.dumps(
            {"train": [["a", "x"]], "test": [["no", "x"]], "oos_test": [["no", "x"]]}
        ),
        **dict.fromkeys(["pit2015/train_partial.data", "pit2015/dev.data"], pit),
        **{f"multipit/{name}.csv": multipit for name in ("expert_train", "expert_val", "auto_train")},
        **{
            f"texts/{name}.txt": "a\n"
            for name in ("tweets_100k", "tweets_topical", "headlines", "stackoverflow_titles")
        },
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    assert {text for source in SOURCES.values() for text in source.read(tmp_path).texts()} == {"a", "b"}
