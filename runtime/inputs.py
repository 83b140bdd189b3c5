"""Checks the texts that callers pass, and holds the length limit."""

from collections.abc import Iterable, Mapping, Set
from numbers import Real
from typing import Any, cast

import numpy as np

from paracade.errors import InputError, LongTextWarning
from paracade.featurizer_ext.kernels import string_lengths
from paracade.text import Normalised, Normaliser

MAX_CHARACTERS = 20_000


def as_text(value: Any, name: str) -> str:
    """The text, or "" for a missing one: None, NaN, pandas' NA or NaT, or Arrow's null."""
    value = value.as_py() if hasattr(value, "as_py") else value
    if isinstance(value, str):
        return value
    if is_missing(value):
        return ""
    raise InputError(
        f"{name} is {repr(value)[:40]}, of type {type(value).__name__}. Give a str, or None if it is missing."
    )


def as_texts(values: Any, name: str) -> list[str]:
    if isinstance(values, str):
        raise InputError(f"{name} is one string. Give a list of texts, or use compare() for a single pair.")
    texts = as_list(values, name, "texts")
    for at in (string_lengths(texts) < 0).nonzero()[0].tolist():
        texts[at] = as_text(texts[at], f"{name}[{at}]")
    return texts


def as_list(values: Any, name: str, kind: str) -> list[Any]:
    """Takes a list, an array, a Series, an Arrow column or any other ordered iterable."""
    unordered = isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable)
    if unordered or len(getattr(values, "shape", (0,))) != 1:
        raise InputError(
            f"{name} is a {type(values).__name__}. Give a list, a 1-D array or a Series of {kind}."
        )
    if hasattr(values, "to_pylist"):
        return list(values.to_pylist())
    return list(values.tolist() if hasattr(values, "tolist") else values)


def one_for_each(values: Any, name: str, count: int) -> list[Any]:
    found = as_list(values, name, "values")
    if len(found) != count:
        raise InputError(f"{name} has {len(found)} values for {count} texts. Give one for each text.")
    return found


def as_threshold(value: Any, name: str = "threshold") -> float:
    if not isinstance(value, Real) or isinstance(value, bool) or not 0 < float(value) <= 1:
        raise InputError(f"{name} is {value!r}. Give a number above 0 and at most 1.")
    return float(value)


class Threshold:
    """An attribute that refuses to be set to anything but a threshold."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> float:
        return cast(float, self if instance is None else vars(instance)[self._name])

    def __set__(self, instance: object, value: float) -> None:
        vars(instance)[self._name] = as_threshold(value, self._name)


def as_count(value: Any, name: str, least: int = 0) -> int:
    if not hasattr(value, "__index__") or value < least:
        raise InputError(f"{name} is {value!r}. Give a whole number from {least} up.")
    return int(value)


def as_flag(value: Any, name: str) -> bool:
    if not isinstance(value, bool) and type(value).__name__ not in ("bool", "bool_"):
        raise InputError(f"{name} is {repr(value)[:40]}. Give true or false.")
    return bool(value)


def normalise_within_limit(
    normaliser: Normaliser, with_case: bool, text: str, *, with_accents: bool = False
) -> Normalised:
    """A text past the limit is literal, so it matches only its exact copies."""
    normalised = normaliser(text)
    # One Arabic ligature expands 18 times; nothing in ordinary text does more than "…".
    if len(text) > MAX_CHARACTERS or len(normalised.text) > 3 * MAX_CHARACTERS:
        normalised = normalised._replace(literal=True)
    return normalised._replace(cased=normaliser.cased(text, with_accents).text) if with_case else normalised


def count_too_long(*columns: Iterable[str]) -> int:
    """The rows in which any text is past the limit."""
    lengths = np.array(list(map(string_lengths, columns)))
    return int((lengths > MAX_CHARACTERS).any(axis=0).sum())


def long_text_warning(count: int, kind: str = "rows", first: int | None = None) -> LongTextWarning:
    where = "" if first is None else f", the first at position {first},"
    return LongTextWarning(
        f"{count:,} of the {kind}{where} had a text of over {MAX_CHARACTERS:,} characters. "
        "Such a text matches only its exact copies.",
        count,
    )


def is_missing(value: Any) -> bool:
    if value is None or (isinstance(value, Real) and value != value):
        return True
    return type(value).__name__ in ("NAType", "NaTType", "MaskedConstant")
