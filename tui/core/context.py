"""Provide the context in which a lab runs: progress reporting, a cache, and the user's policy."""

import sys
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from engine.limits import Limits
from engine.monitor import Monitor
from tui.core.policy import Policy

T = TypeVar("T")
MAX_ENTRIES = 64
RECENT_ENTRIES = 12  # that `Cache.shrink` keeps, however cheap they are
CHEAP_SECONDS = 0.1  # of processor time


class Cancelled(BaseException):
    """Raised when a newer request replaces the running one. It is not an Exception, so no lab catches it."""


class Context(Monitor):
    """Give a running lab a cache and the user's policy, in addition to a Monitor's progress reporting.

    The worker and the command subclass it to show progress and first estimates. An estimate is a Result from
    a lab's run, or a Picture from a view.
    """

    def __init__(self, policy: Policy | None = None) -> None:
        self.policy = policy or Policy()
        self.cache = Cache(self.policy.cache_bytes)
        # The objects that a Python program passed in place of files, by their names in the parameters.
        self.given: dict[str, Any] = {}

    @property
    def limits(self) -> Limits:
        """Return the size limits on this user's computations."""
        return self.policy.limits

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the value cached under `key`, or else call `compute`, and cache and return its result."""
        return self.cache.get(key, compute)


class _Entry(NamedTuple):
    value: Any
    size: int  # in bytes
    seconds: float  # of processor time that computing the value took


class Cache:
    """Cache up to MAX_ENTRIES values within `budget` bytes, evicting the least recently used."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the value cached under `key`, or else call `compute`, and cache and return its result."""
        if key in self._entries:
            self._entries.move_to_end(key)
            cached: T = self._entries[key].value
            return cached
        start = time.process_time()
        value = compute()
        self._entries[key] = _Entry(value, _estimate_bytes(value, set()), time.process_time() - start)
        # The newest value stays whatever its size, since its caller holds it anyway.
        while len(self._entries) > 1 and (len(self._entries) > MAX_ENTRIES or self.size > self._budget):
            self._entries.popitem(last=False)
        return value

    def shrink(self) -> None:
        """Remove values computed in under CHEAP_SECONDS, except the RECENT_ENTRIES most recently used."""
        for key in list(self._entries)[:-RECENT_ENTRIES]:
            if self._entries[key].seconds < CHEAP_SECONDS:
                del self._entries[key]

    def clear(self) -> None:
        """Remove every value from the cache."""
        self._entries.clear()

    @property
    def size(self) -> int:
        """Estimate the memory that the cached values use, in bytes."""
        return sum(entry.size for entry in self._entries.values())


def _estimate_bytes(value: Any, seen: set[int]) -> int:
    """Estimate the bytes that `value` keeps alive, skipping objects whose ids are in `seen`.

    The size of a long collection is extrapolated from its first items.
    """
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        if isinstance(value.base, np.ndarray):
            return _estimate_bytes(value.base, seen)
        return value.nbytes * (8 if value.dtype == object else 1)
    if isinstance(value, Mapping):
        value = list(value.values())
    elif hasattr(value, "__dict__") and not callable(value):
        value = list(vars(value).values())
    elif not isinstance(value, list | tuple):
        return sys.getsizeof(value)
    head = value[:50]
    return sum(_estimate_bytes(item, seen) + 8 for item in head) * len(value) // max(len(head), 1)
