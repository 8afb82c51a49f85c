"""What a command asks to see."""

from collections.abc import Sequence
from dataclasses import dataclass

from tui.core.input_files import InputFiles
from tui.core.policy import Policy
from tui.core.state import State
from tui.lessons.attempt import Attempt

STANDARD_INPUT = 0  # its descriptor, which tells the file that it was redirected from


@dataclass(frozen=True)
class Request:
    """The state to open or print, for whom, and how it is to look."""

    state: State
    policy: Policy
    attempt: Attempt | None = None  # at the lesson, if that is what was asked for
    step: int | None = None  # from 0; None is the whole lesson
    theme: str = "dark"
    ascii: bool = False
    warnings: Sequence[str] = ()  # about the command itself
    offers_course: bool = False  # whether the command named nothing, as a newcomer's does

    def files_read(self) -> InputFiles:
        """A new record of the files that this request reads, in any of its steps."""
        read = InputFiles()
        read.add_state(self.state)
        if self.policy.stdin is not None:
            read.add(STANDARD_INPUT)
        if self.attempt is not None:
            self.attempt.record_files(read)
        return read
