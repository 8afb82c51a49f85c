"""Provide the base class of the teacher's polls, and the thread in which a poll computes.

A poll is anything that the teacher asks of the whole class: a lesson's question (`question_poll.py`), or
choosing a fit to a training set (`samples_poll.py`). Its phase goes from open to closed to revealed.
"""

import asyncio
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from engine.errors import InputError
from tui.app.class_page import ClassPage, PageKey, page_key
from tui.classroom.messages import LiveQuestion, OwnSamples, Phase, Poll, PollReport
from tui.core.context import Cancelled, Context
from tui.core.messages import describe_error
from tui.core.policy import Policy

T = TypeVar("T")


class BackgroundThread(Context):
    """Run a poll's computations one at a time in a thread, and serve as their `Context`.

    The app's worker process cannot be used, since the teacher's next key would cancel the job.
    """

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self._executor = ThreadPoolExecutor(1)
        self._is_closed = False

    def submit(self, compute: Callable[[], T], on_done: Callable[[T | InputError], None]) -> None:
        """Queue `compute`, and later call `on_done` on the event loop with its result, or with an
        InputError.
        """

        def result_or_error() -> T | InputError:
            try:
                return compute()
            except (Exception, Cancelled) as error:
                return InputError(describe_error(error, self.policy))

        def deliver(future: "asyncio.Future[T | InputError]") -> None:
            if not self._is_closed:
                on_done(future.result())

        asyncio.get_running_loop().run_in_executor(self._executor, result_or_error).add_done_callback(deliver)

    def progress(self, fraction: float, stage: str = "") -> None:
        """Raise Cancelled in the running computation if the thread has been closed."""
        if self._is_closed:
            raise Cancelled

    def close(self) -> None:
        """Cancel the running and the queued computations. Their callbacks are not called."""
        self._is_closed = True
        self._executor.shutdown(wait=False, cancel_futures=True)


@dataclass(frozen=True)
class PollCallbacks:
    """Hold the functions by which a poll calls back to its `PollManager`."""

    on_change: Callable[[], None]  # the poll's phase or its page has changed
    on_hide: Callable[[], None]  # return to the lab, and leave the poll running
    on_end: Callable[[], None]


class BasePoll(ABC):
    """Run one poll in the teacher's app. Its page is projected, so it must never show a student's name."""

    def __init__(self, subject: LiveQuestion | OwnSamples, policy: Policy, callbacks: PollCallbacks) -> None:
        self._callbacks = callbacks
        self._thread = BackgroundThread(policy)
        self._open_poll(subject)

    @abstractmethod
    def render(self) -> ClassPage:
        """Return the page to display for the poll's current phase."""

    @property
    @abstractmethod
    def progress(self) -> str:
        """Return how many students have responded, such as "12 of 30 answered"."""

    def receive_report(self, report: PollReport) -> None:
        """Store the responses that the server reports, unless they are for another poll or already final."""
        if report.poll.token == self.poll.token and not self._is_final:
            self._report = report
            self._start_computations()
            self._callbacks.on_change()

    def close(self) -> None:
        """Cancel the poll's background computations."""
        self._thread.close()

    @abstractmethod
    def _start_computations(self) -> None:
        """Start computing what the latest responses need, so that results are ready when the poll closes."""

    def _open_poll(self, subject: LiveQuestion | OwnSamples) -> None:
        """Open a poll on `subject` with a new token and no responses."""
        self.poll = Poll(token=secrets.token_hex(8), subject=subject)
        self._report = PollReport(poll=self.poll, responses=[], waiting=[])

    def _set_phase(self, phase: Phase) -> None:
        self.poll = self.poll.model_copy(update={"phase": phase})
        self._callbacks.on_change()

    @property
    def _is_final(self) -> bool:
        """Return whether the server has closed the poll, so that its responses can no longer change."""
        return self._report.poll.phase != "open"

    @property
    def _exit_keys(self) -> list[PageKey]:
        """Return the keys that hide the poll's page and that end the poll."""
        return [
            page_key("escape", "esc", "the lab", self._callbacks.on_hide),
            page_key("e", "e", "end", self._callbacks.on_end),
        ]
