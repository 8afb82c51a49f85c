"""What a lab is handed while it runs: progress, cancellation, a cache, limits and access to files."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from engine.limits import Limits
from tui.core.cache import Cache
from tui.core.lab import AnyResult, Picture
from tui.core.policy import Policy

T = TypeVar("T")


class Cancelled(BaseException):
    """A newer request has replaced this one. Not an Exception, so that no lab catches it by accident."""


class Context:
    """The context of a run that nobody watches. The app and the command override the two reports."""

    def __init__(self, policy: Policy | None = None) -> None:
        self.policy = policy or Policy()
        self._cache = Cache(self.policy.cache_bytes)

    @property
    def limits(self) -> Limits:
        return self.policy.limits

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, or its earlier value. `key` starts with a name and holds all that it depends on."""
        return self._cache.get(key, compute)

    def progress(self, fraction: float, doing: str = "") -> None:
        """Report how far the work is; cheap enough for every chunk. It may raise Cancelled."""

    def partial(self, estimate: Callable[[], AnyResult | Picture], slow: bool = False) -> None:
        """Offer a first estimate: a Result from a run, a Picture from a view.

        `estimate` is called only when somebody is waiting for it, a few times a second at most.
        Quick work needs none, so the first offers are passed over unless the work is known to be `slow`.
        """
