"""Mines pairs of neighbours among unlabelled texts, and lets the teacher's cosine label them."""

import re

import numpy as np
from numpy.typing import NDArray

from paracade.embedders import StaticEmbedder
from paracade.features.groups import Contrast
from paracade.featurizer_ext import kernels
from paracade.training.pairs import Pairs
from paracade.training.recipe.other_meaning import FAMILIES

# The teacher's cosine at which a pair is as likely a duplicate as not, and how fast that changes.
_MIDPOINT = 0.82
_STEEPNESS = 20
_NEIGHBOURS = 4
_BLOCK = 512


def mine_pairs(
    texts: list[str], teacher: NDArray[np.float16], embedder: StaticEmbedder, count: int, seed: int
) -> Pairs:
    """About `count` pairs of distinct normalised `texts`: close ones, a spread of others, and random ones."""
    random = np.random.default_rng(seed)
    analysed = kernels.Texts(texts)
    queries = random.permutation(len(texts))[: 2 * count]
    near = np.unique(np.sort(_neighbours(embedder.embed(analysed).vectors, queries), axis=1), axis=0)
    # Close pairs are scarce, so half of the count goes to the closest.
    ranked = near[np.argsort(-_cosines(teacher, near), kind="stable")]
    spread = random.permutation(ranked[count // 2 :])[: count * 3 // 10]
    pairs = np.concatenate([ranked[: count // 2], spread, _strangers(texts, count // 5, random)])
    labels = 1 / (1 + np.exp(-_STEEPNESS * (_cosines(teacher, pairs) - _MIDPOINT)))
    # A cosine hardly sees numbers or negation, so it cannot vouch for a pair that differs in them.
    left, right = np.ascontiguousarray(pairs.T)
    trusted = (labels < 0.2) | ~Contrast.changes(analysed, left, right).any(axis=1)
    rows = zip(left[trusted], right[trusted], labels[trusted], strict=True)
    return Pairs.from_rows(
        (texts[i], texts[j], 0 if _siblings_differ(texts[i], texts[j]) else label) for i, j, label in rows
    )


def _siblings_differ(a: str, b: str) -> bool:
    """Whether one says Monday, or red, where the other says Tuesday, or blue."""
    words_a, words_b = (set(re.findall("[a-z]+", text)) for text in (a, b))
    only_a, only_b = words_a - words_b, words_b - words_a
    return any(only_a.intersection(family) and only_b.intersection(family) for family in FAMILIES)


def _neighbours(vectors: NDArray[np.float32], queries: NDArray[np.int64]) -> NDArray[np.int64]:
    found = []
    for start in range(0, len(queries), _BLOCK):
        block = queries[start : start + _BLOCK]
        cosines, rows, nearest = vectors[block] @ vectors.T, np.arange(len(block)), block
        for _ in range(_NEIGHBOURS):
            cosines[rows, nearest] = -1
            nearest = cosines.argmax(axis=1)
            found.append(np.stack([block, nearest], axis=1))
    return np.concatenate(found)


def _strangers(texts: list[str], count: int, random: np.random.Generator) -> NDArray[np.int64]:
    """Random pairs. Half of them start with the same word, so that they share a frame but no subject."""
    order = np.array(sorted(random.permutation(len(texts)), key=lambda i: texts[i].partition(" ")[0]))
    alike = order[random.integers(len(texts) - 1, size=(count // 2, 1)) + np.arange(2)]
    return np.concatenate([alike, random.integers(len(texts), size=(count // 2, 2))])


def _cosines(vectors: NDArray[np.float16], pairs: NDArray[np.int64]) -> NDArray[np.float32]:
    cosines: NDArray[np.float32] = np.einsum("ij,ij->i", *vectors[pairs.T], dtype=np.float32)
    return cosines
