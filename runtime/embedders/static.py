"""A static table with one vector for each WordPiece."""

import io
from collections.abc import Mapping
from typing import Self

import numpy as np
from numpy.typing import NDArray

from paracade.featurizer_ext import kernels

_VOCABULARY = "vocabulary.txt"
_TABLE = "table.npz"


class StaticEmbedder:
    name = "static"
    version = 1

    def __init__(
        self,
        pieces: list[str],
        directions: NDArray[np.int8],
        lengths: NDArray[np.float16],
        idf: NDArray[np.float16],
    ) -> None:
        self._pieces = pieces
        self._arrays = {"directions": directions, "lengths": lengths, "idf": idf}
        self._vocabulary = kernels.Vocabulary(pieces)
        self._table = kernels.Table(directions, lengths.astype(np.float32), idf.astype(np.float32))
        #: The numbers that describe each token to a network.
        self.token_width: int = directions.shape[1] + len(kernels.TOKEN_HINTS)

    @classmethod
    def from_vectors(cls, pieces: list[str], vectors: NDArray[np.float32], idf: NDArray[np.float32]) -> Self:
        """Store each row as an int8 direction and a length. The first piece stands for unknown tokens."""
        peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
        directions = np.round(127 * vectors / peaks).astype(np.int8, order="C")
        lengths = np.linalg.norm(vectors, axis=1).astype(np.float16)
        return cls(pieces, directions, lengths, idf.astype(np.float16))

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        with np.load(io.BytesIO(files[_TABLE]), allow_pickle=False) as arrays:
            return cls(files[_VOCABULARY].decode().split("\n"), **arrays)

    def files(self) -> dict[str, bytes]:
        table = io.BytesIO()
        np.savez(table, **self._arrays)  # type: ignore[arg-type]
        return {_VOCABULARY: "\n".join(self._pieces).encode(), _TABLE: table.getvalue()}

    def embed(self, texts: kernels.Texts) -> kernels.Embedded:
        return kernels.Embedded(kernels.Tokens(texts, self._vocabulary), self._table)

    def graph_inputs(
        self, embedded: kernels.Embedded, left: NDArray[np.int64], right: NDArray[np.int64], length: int
    ) -> dict[str, NDArray[np.float32]]:
        tokens, cosines, mask = kernels.network_inputs(embedded, left, right, length)
        return {"tokens": tokens, "cosines": cosines, "mask": mask}
