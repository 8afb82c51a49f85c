"""Let a long computation report progress, be cancelled, reuse cached results and offer early estimates."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


class Monitor:
    """Receive the reports of a long computation.

    This base class ignores them. A front end overrides `progress`, `cached` and `estimate`.
    """

    def progress(self, fraction: float, stage: str = "") -> None:
        """Report the fraction of the work that is done, and the name of the current stage.

        A front end cancels the work by raising an exception from this method.
        """

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the value that is cached under `key`, or else `compute()`.

        `key` starts with a name for the computation, and includes all its inputs.
        """
        return compute()

    def estimate(self, compute: Callable[[], Any], slow: bool = False) -> None:
        """Offer an early, rough version of the final result, which `compute()` returns.

        `compute` is called only if the front end will show the estimate. A quick computation needs none, so
        the first offers are ignored, unless `slow` says that the work is known to take long.
        """

    def subtask(
        self,
        stage: str = "",
        *,
        start: float = 0.0,
        end: float = 1.0,
        key: Hashable = None,
        convert: Callable[[Any], Any] | None = None,
    ) -> "Monitor":
        """Return a monitor for one part of the work, which reports to this monitor.

        The part's progress is mapped onto the range from `start` to `end`, under the name `stage` if one is
        given. `key` is added to the part's cache keys, to identify inputs that they leave out, such as
        arrays. `convert` turns the part's estimates into estimates of the whole result; without it, they are
        dropped.
        """
        return _Subtask(self, stage, start, end, key, convert)

    def part(self, index: int, count: int, stage: str = "") -> "Monitor":
        """Return the `subtask` named `stage` for part `index`, counting from 0, of `count` equal parts."""
        return self.subtask(stage, start=index / count, end=(index + 1) / count)

    def uncached(self) -> "Monitor":
        """Return a monitor that forwards progress but caches nothing, for inputs that are used only once."""
        return _Uncached(self)


UNMONITORED = Monitor()


@dataclass(frozen=True)
class _Uncached(Monitor):
    parent: Monitor

    def progress(self, fraction: float, stage: str = "") -> None:
        self.parent.progress(fraction, stage)


@dataclass(frozen=True)
class _Subtask(Monitor):
    parent: Monitor
    stage: str
    start: float
    end: float
    key: Hashable
    convert: Callable[[Any], Any] | None

    def progress(self, fraction: float, stage: str = "") -> None:
        self.parent.progress(self.start + fraction * (self.end - self.start), self.stage or stage)

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self.parent.cached(key if self.key is None else (self.key, key), compute)

    def estimate(self, compute: Callable[[], Any], slow: bool = False) -> None:
        if (convert := self.convert) is not None:
            self.parent.estimate(lambda: convert(compute()), slow)
