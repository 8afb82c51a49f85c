"""`eigenlab lessons`."""

from collections.abc import Sequence

from tui import lessons
from tui.cli.flags import Parser
from tui.core.policy import Policy


def list_lessons(words: Sequence[str], policy: Policy) -> None:
    """Print each shipped lesson's name and title."""
    Parser("eigenlab lessons", "List the shipped lessons.").parse_args(words)
    for name in lessons.shipped():
        lesson = lessons.open_lesson(name, policy)
        print(f"{name:20}{lesson.title} ({len(lesson.steps)} steps)")
    print("\nOpen one with `eigenlab NAME`, or press l in the app. `eigenlab run NAME` prints it.")
