"""A live index of texts, for checking each new one as it arrives."""

from paracade.index.index import Index
from paracade.index.matches import IndexMatch, Matches

__all__ = ["Index", "IndexMatch", "Matches"]
