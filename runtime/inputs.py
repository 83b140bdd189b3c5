"""Checks the texts that callers pass, and holds the length limit."""

from collections.abc import Iterable, Mapping, Set
from numbers import Real
from typing import Any

from paracade.errors import InputError
from paracade.text import Normalised, Normaliser

MAX_CHARACTERS = 20_000


def as_text(value: Any, name: str) -> str:
    """The text, or "" for a missing one: None, NaN, or pandas' NA or NaT."""
    if isinstance(value, str):
        return value
    if value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant") or _is_nan(value):
        return ""
    raise InputError(
        f"{name} is {repr(value)[:40]}, of type {type(value).__name__}. Give a str, or None if it is missing."
    )


def as_texts(values: Any, name: str) -> list[str]:
    """Takes a list, an array, a Series or any other ordered iterable."""
    if isinstance(values, str):
        raise InputError(f"{name} is one string. Give a list of texts, or use compare() for a single pair.")
    unordered = isinstance(values, bytes | Mapping | Set) or not isinstance(values, Iterable)
    if unordered or len(getattr(values, "shape", (0,))) != 1:
        raise InputError(
            f"{name} is a {type(values).__name__}. Give a list, a 1-D array or a Series of texts."
        )
    values = values.tolist() if hasattr(values, "tolist") else values
    return [value if type(value) is str else as_text(value, f"{name}[{i}]") for i, value in enumerate(values)]


def normalise_within_limit(normaliser: Normaliser, with_case: bool, text: str) -> Normalised:
    """A text past the limit is literal, so it matches only its exact copies."""
    normalised = normaliser(text)
    # One Arabic ligature expands 18 times; nothing in ordinary text does more than "…".
    if len(text) > MAX_CHARACTERS or len(normalised.text) > 3 * MAX_CHARACTERS:
        return Normalised(normalised.text, literal=True)
    return normalised._replace(cased=normaliser.cased(text).text) if with_case else normalised


def _is_nan(value: Any) -> bool:
    return isinstance(value, Real) and value != value
