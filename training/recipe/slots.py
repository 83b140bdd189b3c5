"""Pairs that differ in one slot of a real text. What goes in the slot is too rare to wait for by chance."""

import re
import string
from collections import defaultdict
from collections.abc import Iterator

from paracade.training.recipe.editor import Editor
from paracade.training.recipe.same_meaning import PHRASE
from paracade.training.recipe.word_lists import PHRASES

# No two fillings of one kind mean the same.
_FILLINGS = [
    kind.split("|")
    for kind in (
        "{x} + {y}|{x} - {y}|{x} * {y}|{x} / {y}|{x} = {y}|{x} > {y}|{x} < {y}",
        "{x}+{y}|{x}-{y}|{x}*{y}|{x}/{y}|{x}={y}|{x}>{y}|{x}^{y}",
        "${n}|€{n}|£{n}|{n}%",
        "{w} a|{w} b|{w} c|{w} d|{w} x",
        "{w}<int>|{w}<str>|{w}<long>|{w}<{v}>",
        "c|c++|c#|f#|r",
        "{n} gb|{n} mb|{n} kg|{n} mg|{n} km|{n} cm|{n} ml",
    )
]
_MOST_WORDS = 12


def changed_details(editor: Editor) -> Iterator[tuple[str, str]]:
    """A text with a sign, a letter or a unit in place of a noun, and the same with another."""
    random, lexicon = editor.random, editor.lexicon
    while True:
        words = random.choice(editor.texts).split()[:_MOST_WORDS]
        if nouns := [at for at, word in enumerate(words) if lexicon.is_noun(word)]:
            at, n = random.choice(nouns), random.randint(2, 200)
            x, y = random.choice([random.sample("abxyn", 2), [str(n), str(random.randint(1, 50))]])
            slots = {"x": x, "y": y, "n": n, "w": words[at], "v": lexicon.any_word("n", random.random())}
            first, second = (
                " ".join([*words[:at], filling.format(**slots), *words[at + 1 :]])
                for filling in random.sample(random.choice(_FILLINGS), 2)
            )
            yield first, second


def changed_phrases(editor: Editor) -> Iterator[tuple[str, str]]:
    """A text, and the same with another phrase of the same meaning. Each group has an equal share."""
    places = defaultdict[str, list[re.Match[str]]](list)
    for text in editor.texts:
        for found in PHRASE.finditer(text) if text.count(" ") < _MOST_WORDS else ():
            places[found[0]].append(found)
    groups = [
        (group, used) for group in PHRASES if (used := [phrase for phrase in group if phrase in places])
    ]
    while groups:
        group, used = editor.random.choice(groups)
        found = editor.random.choice(places[editor.random.choice(used)])
        head, tail = found.string[: found.start()], found.string[found.end() :]
        first, second = editor.random.sample(group, 2)
        yield head + first + tail, head + second + tail


def changed_codes(editor: Editor) -> Iterator[tuple[str, str]]:
    """Two copies of a message, each with a random code on its end."""
    random = editor.random
    while True:
        text = random.choice(editor.texts)
        codes = (
            "".join(random.choices(string.ascii_lowercase + "123456789", k=random.randint(4, 7)))
            for _ in "ab"
        )
        if len(text.split()) >= 6:
            yield f"{text} {next(codes)}", f"{text} {next(codes)}"
