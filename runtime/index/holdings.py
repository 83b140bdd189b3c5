"""Which entries each slot of the mirror holds. Most hold one, and that takes no Python object."""

import math
from array import array
from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from paracade.text.analysed import Positions

_REMOVED = -1


class Holdings:
    """Entries by their numbers, which only rise, each with its slot and its time."""

    def __init__(self) -> None:
        #: For each slot, no entry is later than this.
        self.latest = np.zeros(0)
        #: For each slot, its entry if it is not in `_several`, or 0 if it has none.
        self._only = np.zeros(0, np.int64)
        self._several: dict[int, dict[int, float]] = {}
        self._numbers = array("q")
        self._slots = array("q")
        self._removed = 0

    def __bool__(self) -> bool:
        return len(self._numbers) > self._removed

    def of(self, slot: int) -> dict[int, float]:
        """The time for each number, in their order."""
        if slot in self._several:
            return self._several[slot]
        return {int(self._only[slot]): float(self.latest[slot])} if self._only[slot] else {}

    def numbers(self) -> Positions:
        return np.array(self._numbers, np.int64).compress(np.array(self._slots) != _REMOVED)

    def grow(self, more: int) -> None:
        self.latest = np.pad(self.latest, (0, more), constant_values=-math.inf)
        self._only = np.pad(self._only, (0, more))

    def add(
        self, numbers: Positions, times: NDArray[np.float64], slots: Positions, is_first: NDArray[np.bool_]
    ) -> None:
        """`is_first` marks the entries whose slots held none."""
        self._numbers.frombytes(numbers.tobytes())
        self._slots.frombytes(slots.tobytes())
        self._only[slots[is_first]] = numbers[is_first]
        self.latest[slots[is_first]] = times[is_first]
        later = (column[~is_first].tolist() for column in (numbers, times, slots))
        for number, time, slot in zip(*later, strict=True):
            self._several.setdefault(slot, self.of(slot))[number] = time
        np.maximum.at(self.latest, slots[~is_first], times[~is_first])

    def remove(self, number: int) -> int | None:
        """Gives the entry's slot, if that is now empty. An unknown entry is passed over."""
        at = bisect_left(self._numbers, number)
        if at == len(self._numbers) or self._numbers[at] != number or self._slots[at] == _REMOVED:
            return None
        slot = self._slots[at]
        self._forget(at)
        entries = self.of(slot)
        del entries[number]
        if entries:
            return None
        self._several.pop(slot, None)
        self._only[slot] = 0
        self.latest[slot] = -math.inf
        return slot

    def _forget(self, at: int) -> None:
        self._slots[at] = _REMOVED
        self._removed += 1
        if 2 * self._removed > len(self._slots):
            self._numbers = array("q", self.numbers().tobytes())
            self._slots = array("q", (slot for slot in self._slots if slot != _REMOVED))
            self._removed = 0
