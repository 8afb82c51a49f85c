"""The words of a presenter's lesson, as those who follow the presenter see them."""

from dataclasses import dataclass

from engine.phrases import shortened
from tui.workspace.open_lesson import OpenLesson
from tui.workspace.scene import Scene

_LONGEST_TEXT = 10_000  # characters; a caption travels in one message
_LONGEST_CHOICE = 500


@dataclass(frozen=True)
class Caption:
    """A step's words, with the presenter's numbers filled in."""

    heading: str
    question: str = ""
    choices: tuple[str, ...] = ()
    text: str = ""
    keeps_layout: bool = True  # whether line breaks in the words are meant
    replaces_result: bool = False


def caption_of(lesson: OpenLesson, scene: Scene | None, *, replaces_result: bool) -> Caption:
    """Return the current step's words. A question's explanation is included only once it is revealed."""
    step, question = lesson.step, lesson.step.question
    may_explain = not step.takes_answer or step.id in lesson.revealed_ids
    choices = map(lesson.with_fixed_values, question.choices if question else ())
    return Caption(
        heading=f"{lesson.title}: step {step.number} of {len(lesson.steps)}",
        question=shortened(lesson.with_fixed_values(question.text), _LONGEST_TEXT) if question else "",
        choices=tuple(shortened(choice, _LONGEST_CHOICE) for choice in choices),
        text=shortened(lesson.text(scene), _LONGEST_TEXT) if may_explain else "",
        keeps_layout=lesson.attempt.lesson.format > 1,
        replaces_result=replaces_result,
    )
