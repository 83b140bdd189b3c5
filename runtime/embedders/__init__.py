"""Embedders turn texts into the token vectors that a network reads. A manifest names one."""

from paracade.embedders.base import Embedder
from paracade.embedders.static import StaticEmbedder

__all__ = ["Embedder", "StaticEmbedder"]
