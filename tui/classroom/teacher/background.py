"""The presenter's computations for a poll, which must not hold up the screen."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from engine.errors import InputError
from tui.core.context import Cancelled, Context
from tui.core.messages import describe_error
from tui.core.policy import Policy

T = TypeVar("T")


class Background(Context):
    """A context with a thread of its own. The app's worker would drop a job for the teacher's next key."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self._thread = ThreadPoolExecutor(1)
        self._is_closed = False

    def submit(self, compute: Callable[[], T], done: Callable[[T | InputError], None]) -> None:
        """Compute in turn, and then call `done` on the event loop with the result, or why there is none."""

        def outcome() -> T | InputError:
            try:
                return compute()
            except (Exception, Cancelled) as error:
                return InputError(describe_error(error, self.policy))

        def finished(future: "asyncio.Future[T | InputError]") -> None:
            if not self._is_closed:
                done(future.result())

        asyncio.get_running_loop().run_in_executor(self._thread, outcome).add_done_callback(finished)

    def progress(self, fraction: float, stage: str = "") -> None:
        """End the work in hand, if it is no longer wanted."""
        if self._is_closed:
            raise Cancelled

    def close(self) -> None:
        """Give up all work."""
        self._is_closed = True
        self._thread.shutdown(wait=False, cancel_futures=True)
