"""The result of comparing two texts."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from paracade.explanation import Explanation, explain
from paracade.model import characters
from paracade.text import Normaliser
from paracade.text.letters import has_invisible, has_look_alikes
from paracade.text.markup import strip_markup

Match: TypeAlias = Literal["exact", "near_copy", "paraphrase"]
NEAR_COPY_SHARE = 0.8


@dataclass(frozen=True)
class Comparison:
    score: float
    is_duplicate: bool
    match: Match | None
    signals: tuple[str, ...]
    _normalised: tuple[str, str] = field(repr=False, compare=False)

    def explain(self) -> Explanation:
        return explain(*self._normalised)


def match_of_duplicate(a: str, b: str) -> Match:
    if a == b:
        return "exact"
    return "near_copy" if characters.subsequence_shares([(a, b)])[0] >= NEAR_COPY_SHARE else "paraphrase"


def find_signals(
    raw: tuple[str, str], normalised: tuple[str, str], normaliser: Normaliser
) -> tuple[str, ...]:
    if all(map(normaliser.is_plain, raw)):
        return ()
    # An entity can spell a disguise.
    visible = [strip_markup(text) for text in raw]
    ignored_a, ignored_b = map(normaliser.ignored_parts, raw)
    signals = {
        "look_alike_letters": any(map(has_look_alikes, visible)),
        "invisible_characters": any(map(has_invisible, visible)),
        **{f"different_{kind}": ignored_a.get(kind) != ignored_b.get(kind) for kind in normaliser.ignore},
        "unreadable_script": any(map(_has_other_script, normalised)),
    }
    return tuple(name for name, found in signals.items() if found)


def _has_other_script(text: str) -> bool:
    return not text.isascii() and ((found := characters.read(text)).unreadable or found.has_foreign_word)
