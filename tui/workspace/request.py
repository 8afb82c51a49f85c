"""Describe what a command line asks to open or print."""

from collections.abc import Sequence
from dataclasses import dataclass

from tui.core.input_files import InputFiles
from tui.core.policy import Policy
from tui.core.state import State
from tui.lessons.attempt import Attempt

STANDARD_INPUT = 0  # the file descriptor, which identifies a file that was redirected to it


@dataclass(frozen=True)
class Request:
    """Hold a parsed command line: the state to open or print, the user's policy, and display options."""

    state: State
    policy: Policy
    attempt: Attempt | None = None  # the student's attempt, if the command names a lesson
    step: int | None = None  # an index into the lesson's steps, or None for the whole lesson
    theme: str = "dark"
    ascii: bool = False
    warnings: Sequence[str] = ()  # about the command itself
    offers_course: bool = False  # whether to suggest the course, since the command named no lab

    def files_read(self) -> InputFiles:
        """Return a new record of the files that the request reads, including those of every lesson step."""
        read = InputFiles()
        read.add_state(self.state)
        if self.policy.stdin is not None:
            read.add(STANDARD_INPUT)
        if self.attempt is not None:
            self.attempt.record_files(read)
        return read
