"""What a lab is handed while it runs: a monitor with a cache, and the user's policy."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from engine.limits import Limits
from engine.monitor import Monitor
from tui.core.cache import Cache
from tui.core.policy import Policy

T = TypeVar("T")


class Cancelled(BaseException):
    """A newer request has replaced this one. Not an Exception, so that no lab catches it by accident."""


class Context(Monitor):
    """A monitor that caches. The worker and the command extend it to show progress and estimates.

    The estimates that it takes are a Result from a lab's run, or a Picture from a view.
    """

    def __init__(self, policy: Policy | None = None) -> None:
        self.policy = policy or Policy()
        self.cache = Cache(self.policy.cache_bytes)
        # What a Python program has passed in place of files, by the name that the parameters give it.
        self.given: dict[str, Any] = {}

    @property
    def limits(self) -> Limits:
        """The sizes past which this user's work is refused."""
        return self.policy.limits

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return `compute()`, or its earlier value if the cache still holds `key`."""
        return self.cache.get(key, compute)
