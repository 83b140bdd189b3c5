"""What an embedder offers."""

from abc import ABC, abstractmethod

from paracade.analysed import Analysed, Embedding
from paracade.parts import Part


class Embedder(Part, ABC):
    #: The numbers that describe each token to a network.
    token_width: int

    @abstractmethod
    def analyse(self, analysed: Analysed) -> Embedding: ...
