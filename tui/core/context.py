"""Provide the context in which a lab runs: progress reporting, a cache, and the user's policy."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from engine.limits import Limits
from engine.monitor import Monitor
from tui.core.cache import Cache
from tui.core.policy import Policy

T = TypeVar("T")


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
