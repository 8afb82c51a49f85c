"""What a command asks to see."""

from collections.abc import Sequence
from dataclasses import dataclass

from tui.core.policy import Policy
from tui.core.state import State
from tui.lessons.format import Lesson


@dataclass(frozen=True)
class Request:
    """The state to open or print, for whom, and how it is to look."""

    state: State
    policy: Policy
    lesson: Lesson | None = None
    step: int | None = None  # from 0; None is the whole lesson
    theme: str = "dark"
    ascii: bool = False
    warnings: Sequence[str] = ()  # about the command itself
