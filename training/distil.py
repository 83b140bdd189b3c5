"""Distils a static token table, in which a text's summed rows point where the teacher's vector does."""

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from paracade.embedders import StaticEmbedder
from paracade.extras import needs_extra
from paracade.featurizer_ext import kernels

with needs_extra("train"):
    from scipy import sparse

_BATCH = 1024
_LEARNING_RATE = 0.008


def distil_table(
    pieces: list[str],
    piece_vectors: NDArray[np.float32],
    texts: list[str],
    targets: NDArray[np.float16],
    *,
    width: int = 128,
    epochs: int = 4,
    seed: int = 0,
    show_progress: bool = False,
) -> StaticEmbedder:
    """Start from the teacher's vector for each piece, weighted by IDF, and fit its `targets` for `texts`."""
    counts = _token_counts(texts, pieces)
    documents = np.bincount(counts.indices, minlength=len(pieces))
    idf = np.log((1 + len(texts)) / (1 + documents)).astype(np.float32) + 1
    idf[0] = idf.max()
    basis = _leading_directions(targets, width)
    rows = _unit((piece_vectors - piece_vectors.mean(axis=0)) @ basis)
    weights = (idf / idf.max()) ** 2
    # An unknown token says nothing, so its row stays 0.
    weights[0] = 0
    goals = np.concatenate([_unit(part @ basis) for part in np.array_split(targets, 32)])
    _fit_rows(rows, counts @ sparse.diags_array(weights), goals, epochs, seed, show_progress)
    return StaticEmbedder.from_vectors(pieces, rows * weights[:, None], idf)


def _token_counts(texts: list[str], pieces: list[str]) -> sparse.csr_array:
    tokens = kernels.Tokens(kernels.Texts(texts), kernels.Vocabulary(pieces))
    ids, starts = tokens.ids(), np.append(0, np.cumsum(tokens.counts))
    counts = sparse.csr_array((np.ones(len(ids), np.float32), ids, starts), (len(texts), len(pieces)))
    counts.sum_duplicates()
    return counts


def _leading_directions(vectors: NDArray[np.float16], width: int) -> NDArray[np.float32]:
    sample = vectors[:: max(len(vectors) // 100_000, 1)].astype(np.float32)
    directions: NDArray[np.float32] = (
        np.linalg.eigh(sample.T @ sample).eigenvectors[:, ::-1][:, :width].copy()
    )
    return directions


def _fit_rows(
    rows: NDArray[np.float32],
    counts: sparse.csr_array,
    goals: NDArray[np.float32],
    epochs: int,
    seed: int,
    show_progress: bool,
) -> None:
    """Gradient ascent on the cosine, with a step size for each row, on the rows that a batch uses."""
    random = np.random.default_rng(seed)
    parts = max(len(goals) // _BATCH, 1)
    batches = [
        batch for _ in range(epochs) for batch in np.array_split(random.permutation(len(goals)), parts)
    ]
    energy, visits = np.zeros(len(rows), np.float32), np.zeros(len(rows), np.float32)
    for step, batch in enumerate(
        tqdm(batches, desc="table", unit="batch", disable=not show_progress, mininterval=1)
    ):
        bags = counts[batch]
        used = np.unique(bags.indices)
        bags = bags[:, used]
        sums = bags @ rows[used]
        lengths = np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 0.05)
        directions = sums / lengths
        cosines = np.sum(directions * goals[batch], axis=1, keepdims=True)
        gradient = bags.T @ ((goals[batch] - cosines * directions) / lengths)
        energy[used] = 0.99 * energy[used] + 0.01 * np.mean(gradient**2, axis=1)
        visits[used] += 1
        typical = np.sqrt(energy[used] / (1 - 0.99 ** visits[used])) + 1e-8
        rows[used] += _LEARNING_RATE * (1 - step / len(batches)) * gradient / typical[:, None]


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    unit: NDArray[np.float32] = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return unit
