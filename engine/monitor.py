"""How long work reports progress, is cancelled, reuses results and offers first estimates."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


class Monitor:
    """Follows a computation. This one does nothing; a front end overrides the first three methods."""

    def progress(self, fraction: float, stage: str = "") -> None:
        """Report the fraction done, and what is being done. It may raise, which cancels the work."""

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return `compute()`, or its earlier value. `key` starts with a name and holds all its inputs."""
        return compute()

    def estimate(self, compute: Callable[[], Any], slow: bool = False) -> None:
        """Offer a first estimate of the result. `compute` is called only if somebody is waiting for one.

        Quick work needs none, so the first offers are passed over unless the work is known to be `slow`.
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
        """A monitor for one part of the work, which reports to this one.

        Its progress runs from `start` to `end`, under the name `stage` if one is given. `key` names inputs
        that its own cache keys leave out, such as arrays. `convert` turns its estimates into this
        monitor's kind; without that, they are dropped.
        """
        return _Subtask(self, stage, start, end, key, convert)

    def part(self, index: int, count: int, stage: str = "") -> "Monitor":
        """The `subtask` that is one of `count` equal parts, counting from 0."""
        return self.subtask(stage, start=index / count, end=(index + 1) / count)

    def uncached(self) -> "Monitor":
        """A monitor that passes on progress alone, for work on inputs that are used once."""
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
