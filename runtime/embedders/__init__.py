"""Embedders turn texts into the token vectors that a network reads. A manifest names one."""

from paracade.embedders.static import StaticEmbedder

EMBEDDERS = {StaticEmbedder.name: StaticEmbedder}

__all__ = ["EMBEDDERS", "StaticEmbedder"]
