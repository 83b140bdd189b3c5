"""Makes training pairs by editing texts."""

from collections.abc import Iterator

from paracade.training.pairs import Pairs
from paracade.training.recipe.editor import Edit, Editor
from paracade.training.recipe.other_meaning import OTHER_MEANING, SMALL_CHANGES
from paracade.training.recipe.same_meaning import SAME_MEANING, SURFACE, noise

# Some edits fit one text in hundreds.
_TRIES = 600


def edited_copies(editor: Editor, count: int) -> Pairs:
    """Each pair is a text and an edited copy, and about half keep the meaning."""
    rows = []
    for edits, label in ((SAME_MEANING, 1.0), (OTHER_MEANING, 0.0)):
        rows += [(*_dress(editor, text, edited), label) for text, edited in _apply(editor, edits, count // 2)]
    return Pairs.from_rows(rows)


def _dress(editor: Editor, a: str, b: str) -> tuple[str, str]:
    """Both labels get surface edits, noise and shared frames, so that none of them gives a label away."""
    chance = editor.random.random
    if chance() < 0.08:
        return noise(editor, a), noise(editor, b)
    a = _any_surface_edit(editor, a) if chance() < 0.1 else a
    b = _any_surface_edit(editor, b) if chance() < 0.25 else b
    frame = editor.random.choice(editor.texts) + " " if chance() < 0.1 else ""
    return frame + a, frame + b


def edited_pairs(editor: Editor, pairs: Pairs, count: int) -> Pairs:
    """Real pairs with one side edited: noise keeps the label, and a small change makes a duplicate none."""
    rows = []
    for i in editor.random.choices(range(len(pairs)), k=count):
        a, b = editor.random.sample([pairs.texts_a[i], pairs.texts_b[i]], 2)
        changed = _choose(editor, SMALL_CHANGES)(editor, b) if pairs.labels[i] == 1 else b
        rows.append(
            (a, changed, 0.0) if changed != b else (a, _any_surface_edit(editor, b), float(pairs.labels[i]))
        )
    return Pairs.from_rows(rows)


def _apply(editor: Editor, edits: dict[Edit, float], count: int) -> Iterator[tuple[str, str]]:
    for _ in range(count):
        edit, short = _choose(editor, edits), editor.random.random() < 0.06
        for _ in range(_TRIES):
            text = _fragment(editor) if short else editor.random.choice(editor.texts)
            if (edited := edit(editor, text)) != text:
                yield text, edited
                break


def _fragment(editor: Editor) -> str:
    """One to three words, since the corpora have few texts that short."""
    words = editor.random.choice(editor.texts).split()
    start = editor.random.randrange(len(words))
    return " ".join(words[start : start + editor.random.randint(1, 3)])


def _choose(editor: Editor, edits: dict[Edit, float]) -> Edit:
    return editor.random.choices(list(edits), list(edits.values()))[0]


def _any_surface_edit(editor: Editor, text: str) -> str:
    return _choose(editor, SURFACE)(editor, text)
