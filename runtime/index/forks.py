"""Locks that a fork waits for, so that no child inherits an index in the middle of a call."""

import os
import threading
import weakref


class ForkSafeLock:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        with _registry:
            _locks.add(self)

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()


_registry = threading.Lock()
_locks = weakref.WeakSet[ForkSafeLock]()
_held: list[ForkSafeLock] = []


def _hold_all() -> None:
    _registry.acquire()
    for lock in list(_locks):
        lock.__enter__()
        _held.append(lock)


def _release_all() -> None:
    while _held:
        _held.pop().__exit__()
    _registry.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_hold_all, after_in_parent=_release_all, after_in_child=_release_all)
