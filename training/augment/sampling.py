"""Draws some of the pairs of P3 and NP2 without listing them all."""

from itertools import chain, islice
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from paracade.training.augment.extension import Extension
from paracade.training.augment.graph import ParaphraseGraph

Numbers: TypeAlias = NDArray[np.int64]

_ROUNDS = 6
_LONGEST_WALK = 16


def sample(extension: Extension, size: int, seed: int) -> dict[str, Numbers]:
    """For each step, some of its `codes`: `size` in all, which must be fewer than there are."""
    random = np.random.default_rng(seed)
    draws = _Draws(extension, random)
    # A key is a pair's code, followed by one bit for the position of its step.
    keys = np.empty(0, np.int64)
    for _ in range(_ROUNDS):
        if len(keys) < size:
            drawn = [2 * draws.codes(step, size) + bit for bit, step in enumerate(extension.steps)]
            keys = _distinct(np.concatenate([keys, random.permutation(np.concatenate(drawn))]))[:size]
    if len(keys) < size:
        # Draws keep finding the same pairs when few are left. Any `size` listed pairs hold enough new ones.
        listed = (
            2 * code + bit for bit, step in enumerate(extension.steps) for code in extension.codes(step)
        )
        keys = _distinct(np.concatenate([keys, np.fromiter(islice(listed, size), np.int64)]))[:size]
    return {step: np.sort(keys[keys % 2 == bit] // 2) for bit, step in enumerate(extension.steps)}


def _distinct(keys: Numbers) -> Numbers:
    return keys[np.sort(np.unique(keys, return_index=True)[1])]


class _Draws:
    """A draw starts from a labelled text or pair, so a class's share follows its size and not its square."""

    def __init__(self, extension: Extension, random: np.random.Generator) -> None:
        self._extension = extension
        self._graph = extension.graph
        self._random = random
        self._class_of = np.array(self._graph.class_of, np.int64)
        self._whole = np.array(self._graph.whole, bool)[self._class_of]
        self._members = _Lists([sorted(members) for members in self._graph.classes])
        self._neighbours = _Lists([list(around) for around in self._graph.neighbours])
        self._present = {step: _codes(extension.present(step), self._graph) for step in extension.steps}

    def codes(self, step: str, tries: int) -> Numbers:
        a, b = self._positives(tries) if step == "P3" else self._negatives(tries)
        codes: Numbers = a * self._graph.size + b
        new: NDArray[np.bool_] = (a != b) & ~np.isin(codes, self._present[step])
        return codes[new]

    def _positives(self, tries: int) -> tuple[Numbers, Numbers]:
        paired = np.flatnonzero(self._neighbours.lengths)
        texts = self._random.choice(paired, tries) if len(paired) else paired
        return texts, self._near(texts)

    def _negatives(self, tries: int) -> tuple[Numbers, Numbers]:
        edges = np.array(list(self._extension.negatives.values()), np.int64).reshape(-1, 2)
        ends = self._random.choice(np.concatenate([edges, edges[:, ::-1]]), tries) if len(edges) else edges
        a, b = self._near(ends[:, 0]), self._near(ends[:, 1])
        apart = self._class_of[a] != self._class_of[b]
        for at in np.flatnonzero(~apart & (a != b)):
            apart[at] = not self._graph.linked(int(a[at]), int(b[at]))
        return a[apart], b[apart]

    def _near(self, texts: Numbers) -> Numbers:
        """For each text, one that is linked to it: any of a whole class, or else the end of a random walk."""
        whole = self._whole[texts]
        ends = np.where(whole, self._members.pick(self._class_of[texts], self._random), texts)
        longest = min(self._graph.reach, _LONGEST_WALK)
        lengths = np.where(whole, 0, self._random.integers(longest + 1, size=len(texts)))
        for taken in range(longest):
            walking = lengths > taken
            ends[walking] = self._neighbours.pick(ends[walking], self._random)
        return ends


class _Lists:
    """Lists of numbers laid end to end, to pick from many of them at once."""

    def __init__(self, lists: list[list[int]]) -> None:
        self.lengths = np.array(list(map(len, lists)), np.int64)
        self._starts = np.cumsum(self.lengths) - self.lengths
        self._items = np.fromiter(chain.from_iterable(lists), np.int64)

    def pick(self, which: Numbers, random: np.random.Generator) -> Numbers:
        picked: Numbers = self._items[self._starts[which] + random.integers(self.lengths[which])]
        return picked


def _codes(edges: set[tuple[int, int]], graph: ParaphraseGraph) -> Numbers:
    return np.array([a * graph.size + b for a, b in edges], np.int64)
