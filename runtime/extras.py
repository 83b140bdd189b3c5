"""Turns the import error of an optional dependency into one that names the install command."""

from collections.abc import Iterator
from contextlib import contextmanager

from paracade.errors import MissingExtraError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {error.name}, which is not installed. "
            f"In a clone of Paracade, run: pip install '.[{extra}]'"
        ) from error
