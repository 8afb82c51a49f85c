"""What the presenter's pages for both kinds of poll share."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from tui.app.class_page import ClassPage, PageKey, page_key
from tui.classroom.messages import LiveQuestion, OwnSamples, Phase, Poll, PollReport
from tui.classroom.teacher.background import Background
from tui.core.policy import Policy


@dataclass(frozen=True)
class PollControls:
    """What a poll's page can have the presenter's link do."""

    changed: Callable[[], None]  # the poll, or what its page shows
    hide: Callable[[], None]
    end: Callable[[], None]


class PollPage(ABC):
    """A poll as the presenter runs it. Its page is projected, and so never holds a name."""

    def __init__(self, subject: LiveQuestion | OwnSamples, policy: Policy, controls: PollControls) -> None:
        self._controls = controls
        self._background = Background(policy)
        self._start(subject)

    @abstractmethod
    def page(self) -> ClassPage:
        """What is to be on screen."""

    @property
    @abstractmethod
    def progress(self) -> str:
        """How many have responded, in words."""

    def accept_report(self, report: PollReport) -> None:
        """Take the server's count, unless it is of an earlier poll, or the final one has come already."""
        if report.poll.token == self.poll.token and not self._is_final:
            self._report = report
            self._compute_for_report()
            self._controls.changed()

    def close(self) -> None:
        """Stop computing."""
        self._background.close()

    @abstractmethod
    def _compute_for_report(self) -> None:
        """Start whatever the results will need, so that they are ready when the poll closes."""

    def _start(self, subject: LiveQuestion | OwnSamples) -> None:
        self.poll = Poll(token=secrets.token_hex(8), subject=subject)
        self._report = PollReport(poll=self.poll, responses=[], waiting=[])

    def _set_phase(self, phase: Phase) -> None:
        self.poll = self.poll.model_copy(update={"phase": phase})
        self._controls.changed()

    @property
    def _is_final(self) -> bool:
        """Whether the server has closed the poll, so that its responses will not change."""
        return self._report.poll.phase != "open"

    @property
    def _leaving_keys(self) -> list[PageKey]:
        return [
            page_key("escape", "esc", "the lab", self._controls.hide),
            page_key("e", "e", "end", self._controls.end),
        ]
