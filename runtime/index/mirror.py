"""What a check needs of the file, kept in memory. If it has followed a write that then fails, it is void."""

import math
from collections import Counter, deque
from itertools import islice
from sqlite3 import Connection
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from paracade.featurizer_ext import kernels
from paracade.index import packs, store
from paracade.index.derived import Deriver
from paracade.index.holdings import Holdings
from paracade.index.lookups.live_postings import LivePostings
from paracade.search.neighbours import Neighbours
from paracade.search.skeletons import known_terms
from paracade.search.terms import word_terms
from paracade.spam.preset import filed_terms
from paracade.text import Normalised
from paracade.text.analysed import Positions

_UNSEARCHED = -1
_REMEMBERED_CHANGES = 4096
#: Among more slots, the signs of the vectors make a shortlist of at least this length.
_MOST_SEARCHED_EXACTLY = 50_000
_SHORTLIST = 4096
# Each batch that is added reads every slot's hash, so batches are joined up to this size.
_ADDED_AT_ONCE = 131_072
#: A slot's scope, text, and whether it has a vector. A text past the length limit has none, so it is kept
#: apart from a shorter one that normalises alike.
_Key: TypeAlias = tuple[str | None, str, bool]


class Slot(NamedTuple):
    """One distinct text in one scope. A flood of exact copies takes one slot."""

    text: str
    cased: str
    #: The timestamp for each entry's number, in the order in which they were added. Infinite if permanent.
    entries: dict[int, float]

    def since(self, cutoff: float) -> "Slot":
        """Without the entries that have expired."""
        if cutoff == -math.inf:
            return self
        return self._replace(entries={number: at for number, at in self.entries.items() if at >= cutoff})


class Mirror:
    """The distinct texts of an index and their vectors, in slots that are known by their rows."""

    def __init__(self, deriver: Deriver) -> None:
        self._deriver = deriver
        # The slots are kept by column, which spares the garbage collector an object for each.
        self.texts: list[str] = []
        self._scopes: list[str | None] = []
        self._cased: list[str] = []
        self._holdings = Holdings()
        self._directions = np.zeros((0, kernels.SEARCH_WIDTH), np.int8)
        self._labels = np.zeros(0, np.int32)
        self._signs = np.zeros((0, 2), np.uint64)
        self._vacant: list[int] = []
        #: Of each slot's text and scope. Scanning them is quick, where filling a dict would slow the opening.
        self._hashes = np.zeros(0, np.int64)
        # A check reads these narrow columns in place of the hashes and the labels, as memory sets its pace.
        self._short_hashes = np.zeros(0, np.int16)
        self._has_vector = np.zeros(0, bool)
        self._sizes = Counter[str | None]()
        self._last_entry = self._last_removal = 0
        #: How many times a slot has gained an entry or been emptied, and the rows of the latest such slots.
        self.version = 0
        self._changes = deque[int](maxlen=_REMEMBERED_CHANGES)
        self.words = LivePostings(self.texts, self._scopes, word_terms)
        self.skeletons = LivePostings(self.texts, self._scopes, known_terms)
        self.spam_shingles = LivePostings(self.texts, self._scopes, filed_terms)

    def size(self, scope: str | None) -> int:
        return self._sizes[scope]

    def __getitem__(self, at: int) -> Slot:
        return Slot(self.texts[at], self._cased[at], self._holdings.of(at))

    def normalised(self, at: int) -> Normalised:
        return Normalised(self.texts[at], not self._has_vector[at], self._cased[at])

    def directions(self, rows: Positions) -> NDArray[np.int8]:
        return self._directions[rows]

    def visible(self, scope: str | None, cutoff: float, rows: Positions) -> NDArray[np.bool_]:
        """Whether each slot is of this scope, and has an entry from the time `cutoff` on."""
        seen = np.array([self._scopes[at] == scope for at in rows.tolist()], bool)
        seen &= self._holdings.latest[rows] >= cutoff
        return seen

    def is_searched(self, at: int, scope: str | None) -> bool:
        return self._scopes[at] == scope and bool(self._has_vector[at])

    def holds(self, at: int, scope: str | None, text: Normalised) -> bool:
        return self._scopes[at] == scope and self.normalised(at) == text

    def changed_since(self, version: int) -> set[int] | None:
        """The rows, or None if that is too long ago to tell."""
        count = self.version - version
        return set(islice(reversed(self._changes), count)) if count <= len(self._changes) else None

    def follow(self, connection: Connection) -> list[store.Stored]:
        """Catch up with the file. Returns the new entries from which everything had to be derived again."""
        if removals := store.removed_after(connection, self._last_removal):
            gone = [number for _, number in removals]
            if removals[0][0] != self._last_removal + 1 and self._holdings:
                gone = np.setdiff1d(self._holdings.numbers(), store.numbers(connection)).tolist()
            for number in gone:
                if (at := self._holdings.remove(number)) is not None:
                    self._vacate(at)
            self._last_removal = removals[-1][0]
        if not self._last_entry:
            self._make_room(packs.entry_count(connection))
        remade = []
        batches = []
        for batch, derived_again in packs.added_after(connection, self._last_entry, self._deriver):
            batches.append(batch.take(self._deriver.can_match_each(batch.texts)))
            remade += derived_again
            self._last_entry = int(batch.numbers[-1])
            if sum(len(waiting.texts) for waiting in batches) >= _ADDED_AT_ONCE:
                self._add(packs.Batch.joined(batches))
                batches.clear()
        if batches:
            self._add(packs.Batch.joined(batches))
        return remade

    def exact(self, scope: str | None, text: str) -> list[int]:
        alike = self._with_hashes(np.array([hash(text) ^ _label(scope)])).tolist()
        found = {self._key(at): at for at in alike}
        return [found[key] for key in ((scope, text, True), (scope, text, False)) if key in found]

    def nearest(
        self, scope: str | None, cutoff: float, queries: NDArray[np.int8], count: int, floor: int
    ) -> Neighbours:
        used = slice(len(self.texts))
        labels = self._labels[used]
        is_seen = None if cutoff == -math.inf else self._holdings.latest[used] >= cutoff
        if len(self.texts) > _MOST_SEARCHED_EXACTLY:
            is_only_scope = self._sizes.keys() == {scope}
            in_scope = self._has_vector[used] if is_only_scope else labels == _label(scope)
            is_seen = in_scope if is_seen is None else is_seen & in_scope
            seen = self._directions[used], self._signs[used], is_seen
            rows, dots = kernels.nearest_by_signs(queries, *seen, max(_SHORTLIST, 8 * count), count, floor)
        else:
            labels = labels if is_seen is None else np.where(is_seen, labels, _UNSEARCHED)
            starts = np.zeros(len(queries), np.int64)
            between = starts, starts + len(self.texts)
            rows, dots = kernels.nearest(
                queries, self._directions[used], *between, labels, _label(scope), count, floor
            )
        # Scopes can share a label by chance.
        rows.flat[:] = [at if at >= 0 and self._scopes[at] == scope else -1 for at in rows.ravel().tolist()]
        return Neighbours(rows, dots)

    def _add(self, batch: packs.Batch) -> None:
        """Python runs no line for the usual entry, since opening an index may add millions."""
        own_labels = _labels_of(batch.scopes)
        hashes = np.fromiter(map(hash, batch.texts), np.int64, len(batch.texts)) ^ own_labels
        alike = self._with_hashes(hashes)
        ordered = np.sort(np.append(hashes, self._hashes[alike]))
        # A holder is a slot or, counted after all the slots, the batch's first entry with that key.
        first_new = len(self.texts)
        holders = first_new + np.arange(len(hashes))
        known = {self._key(at): at for at in alike.tolist()}
        for at in _places_of(ordered[1:][ordered[1:] == ordered[:-1]], hashes).tolist():
            key = batch.scopes[at], batch.texts[at], bool(batch.has_vector[at])
            holders[at] = known.setdefault(key, first_new + at)
        is_new = holders == first_new + np.arange(len(hashes))
        filled = self._fill_slots(batch.take(is_new))
        self._hashes[filled] = hashes[is_new]
        self._short_hashes[filled] = hashes[is_new].astype(np.int16)
        self._labels[filled] = np.where(batch.has_vector, own_labels, _UNSEARCHED)[is_new]
        slots = holders.copy()
        slots[is_new] = filled
        is_repeat = ~is_new & (holders >= first_new)
        slots[is_repeat] = slots[holders[is_repeat] - first_new]
        self._holdings.add(batch.numbers, batch.times, slots, is_new)
        self._changes.extend(slots[-_REMEMBERED_CHANGES:].tolist())
        self.version += len(slots)

    def _key(self, at: int) -> _Key:
        return self._scopes[at], self.texts[at], bool(self._has_vector[at])

    def _with_hashes(self, wanted: Positions) -> Positions:
        if len(wanted) != 1:
            return _places_of(wanted, self._hashes[: len(self.texts)])
        likely = np.flatnonzero(self._short_hashes[: len(self.texts)] == wanted.astype(np.int16)[0])
        return likely.compress(self._hashes[likely] == wanted[0])

    def _fill_slots(self, new: packs.Batch) -> Positions:
        """The vacant ones first."""
        reused = [self._vacant.pop() for _ in range(min(len(self._vacant), len(new.texts)))]
        added = np.arange(len(self.texts), len(self.texts) + len(new.texts) - len(reused))
        rows = np.append(np.array(reused, np.int64), added)
        for column, values in ((self._scopes, new.scopes), (self.texts, new.texts), (self._cased, new.cased)):
            _put(column, reused, values)
        if len(self.texts) > len(self._labels):
            self._make_room(len(self.texts) * 4 // 3)
        self._directions[rows] = new.directions
        self._has_vector[rows] = new.has_vector
        self._signs[rows] = kernels.signs_of(new.directions)
        self._sizes.update(new.scopes)
        self._note_changes(rows)
        return rows

    def _vacate(self, at: int) -> None:
        scope = self._scopes[at]
        self._hashes[at] = 0
        self._sizes[scope] -= 1
        if not self._sizes[scope]:
            del self._sizes[scope]
        self._scopes[at], self.texts[at], self._cased[at] = None, "", ""
        self._labels[at] = _UNSEARCHED
        self._has_vector[at] = False
        self._vacant.append(at)
        self._changes.append(at)
        self.version += 1
        self._note_changes(np.array([at]))

    def _note_changes(self, rows: Positions) -> None:
        for postings in (self.words, self.skeletons, self.spam_shingles):
            postings.note_changes(rows)

    def _make_room(self, slots: int) -> None:
        """With a little to spare. Pages that are never written take no memory."""
        more = slots + slots // 8 - len(self._labels)
        if more > 0:
            self._directions = _longer(self._directions, more)
            self._signs = _longer(self._signs, more)
            self._labels = np.pad(self._labels, (0, more), constant_values=_UNSEARCHED)
            self._hashes = np.pad(self._hashes, (0, more))
            self._short_hashes = np.pad(self._short_hashes, (0, more))
            self._has_vector = np.pad(self._has_vector, (0, more))
            self._holdings.grow(more)


def _places_of(wanted: Positions, hashes: Positions) -> Positions:
    """Where the wanted ones are among the hashes. `np.isin` would sort them all."""
    # A table of their last bits rules out nearly every hash.
    mask = 2 ** (len(wanted).bit_length() + 4) - 1
    is_wanted = np.zeros(mask + 1, bool)
    is_wanted[wanted & mask] = True
    likely = np.flatnonzero(is_wanted.take(hashes & mask))
    if not len(likely):
        return likely
    ordered = np.sort(wanted)
    nearest = ordered.take(ordered.searchsorted(hashes[likely]), mode="clip")
    return likely.compress(nearest == hashes[likely])


def _put(column: list[Any], rows: list[int], values: list[Any]) -> None:
    """The values that are left over go to its end."""
    for row, value in zip(rows, values, strict=False):
        column[row] = value
    column += values[len(rows) :]


def _longer(rows: NDArray[Any], more: int) -> NDArray[Any]:
    longer = np.zeros((len(rows) + more, rows.shape[1]), rows.dtype)
    longer[: len(rows)] = rows
    return longer


def _label(scope: str | None) -> int:
    return hash(scope) & 0x7FFFFFFF


def _labels_of(scopes: list[str | None]) -> NDArray[np.int32]:
    if scopes and scopes.count(scopes[0]) == len(scopes):
        return np.full(len(scopes), _label(scopes[0]), np.int32)
    labels = {scope: _label(scope) for scope in set(scopes)}
    return np.fromiter(map(labels.__getitem__, scopes), np.int32)
