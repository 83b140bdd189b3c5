"""From a raw string to the normalised text that every later stage reads."""

from paracade.text.normalise import DEFAULT_IGNORE, Normalised, Normaliser

__all__ = ["DEFAULT_IGNORE", "Normalised", "Normaliser"]
