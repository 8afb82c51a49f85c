"""The lesson on screen: a panel under the chart, and a page that stands in the chart's place."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.widget import Widget

from tui.app.widgets.base import TextBlock, from_rows, paragraph
from tui.charts.text import SENTENCE_END, TextRow, cell_width, flowed, truncated, wrapped
from tui.export.lesson_text import choice_rows, points_text, text_rows
from tui.lessons import answer_parsing, feedback
from tui.lessons.scoring import LATE_REASONS
from tui.workspace.caption import Caption
from tui.workspace.open_lesson import OpenLesson
from tui.workspace.workspace import Workspace

_FIELD_ROWS = 2  # of the answer panel, while a number is typed
_VERDICT_STYLES = {True: "$success bold", False: "$error bold", None: "$accent"}


class AnswerRequested(Message):
    """The lesson's words were clicked."""


class LessonPanel(TextBlock):
    """The lesson's title and progress, and the step's words, in at most a quarter of the window."""

    def show_step(self, workspace: Workspace, *, is_alone: bool) -> None:
        """Show the current step, or nothing outside a lesson.

        If it `is_alone` with the answer panel in a very low window, it takes half, and has no heading.
        """
        lesson = workspace.lesson
        width, height = self.screen.size
        if lesson is None:
            caption = workspace.caption
            self.show(*(_caption_panel(caption, width, height // 4) if caption else [Content("")]))
            return
        if is_alone:
            self.show(from_rows(panel_rows(workspace, lesson, width, max(height // 2, 2))))
            return
        rows = panel_rows(workspace, lesson, width, height // 4) if workspace.shows_result else []
        self.show(_heading(lesson, workspace.login_name, width), from_rows(rows))

    def on_click(self) -> None:
        """Report the click."""
        self.post_message(AnswerRequested())


class WrappedRows(Widget):
    """Rows of text that are laid out anew for each width."""

    def __init__(self, rows_for: Callable[[int], list[TextRow]]) -> None:
        super().__init__()
        self.rows_for = rows_for

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        """How many rows there are at this width."""
        return len(self.rows_for(width))

    def render(self) -> Content:
        """The rows."""
        return from_rows(self.rows_for(self.size.width))


class LessonPage(VerticalScroll, can_focus=False):
    """A step's words where the result would be: a step of text alone, or a prediction to make."""

    def __init__(self) -> None:
        super().__init__()
        self._rows = WrappedRows(lambda width: [])
        self._step: object = None

    def compose(self) -> ComposeResult:
        """The words."""
        yield self._rows

    def show_step(self, workspace: Workspace) -> None:
        """Show the current step if it takes the result's place, and otherwise hide."""
        lesson = workspace.lesson
        self.display = not workspace.shows_result
        if not self.display:
            return
        step: object
        if lesson is not None:
            self._rows.rows_for = partial(all_rows, workspace, lesson, is_beside_panel=True)
            step = lesson.step
        elif workspace.caption is not None:
            self._rows.rows_for = partial(caption_rows, workspace.caption)
            step = workspace.caption.heading
        self._rows.clear_cached_dimensions()
        self._rows.refresh(layout=True)
        if step != self._step:
            self._step = step
            self.scroll_home(animate=False)

    def on_click(self) -> None:
        """Report the click."""
        self.post_message(AnswerRequested())


def all_rows(
    workspace: Workspace, lesson: OpenLesson, width: int, *, is_beside_panel: bool = False
) -> list[TextRow]:
    """Return all that may be read of the step, but no choices that the answer panel beside it shows."""
    parts = [
        _question_rows(lesson, width),
        [] if is_beside_panel and lesson.shows_answer_panel else choice_rows(_choices(lesson), width),
        _verdict_rows(lesson, width, in_full=True),
        _text_rows(workspace, lesson, width),
        wrapped(lesson.problem, width, "$error"),
        wrapped(_instruction(lesson), width, "accent"),
    ]
    return [row for part in parts if part for row in ([], *part)][1:]


def panel_rows(workspace: Workspace, lesson: OpenLesson, width: int, most: int) -> list[TextRow]:
    """The step in at most `most` rows. Once it is answered, the question gives way to the explanation."""
    question = _question_rows(lesson, width)
    text = [row for row in _text_rows(workspace, lesson, width) if row]
    problem = "" if workspace.current.failure else lesson.problem  # a failure is shown above the panel
    outcome = [*wrapped(problem, width, "$error"), *_verdict_rows(lesson, width), *text]
    instruction = wrapped(_instruction(lesson), width, "accent")
    choices = [] if lesson.answer is not None or lesson.shows_answer_panel else _choices(lesson)
    listed = flowed(
        ([(truncated(choice, width), "")] for choice in answer_parsing.label_choices(choices)), width, gap=3
    )
    layouts = [[*question, *listed, *outcome, *instruction], [*question, *listed, *outcome]]
    layouts.append(question if lesson.is_answering or not outcome else outcome)
    rows = next((layout for layout in layouts if len(layout) <= most), layouts[-1])
    if lesson.answer is not None and not lesson.shows_answer_panel and not _choices(lesson):
        # Blank rows stand in for the field and its hint, so that the chart keeps its size after the answer.
        rows += [[(" ", "")]] * (min(len(question) + _FIELD_ROWS, most) - len(rows))
    return _cut_to(rows, most)


def caption_rows(caption: Caption, width: int) -> list[TextRow]:
    """Return the presenter's words, with an empty row between their parts."""
    parts = [
        text_rows(caption.question, width, "bold", keep_layout=caption.keeps_layout),
        choice_rows(caption.choices, width),
        text_rows(caption.text, width, keep_layout=caption.keeps_layout),
    ]
    return [row for part in parts if part for row in ([], *part)][1:]


def _caption_panel(caption: Caption, width: int, most: int) -> list[Content]:
    """Return the heading of the presenter's step, and at most `most` rows of its words."""
    heading = paragraph(f" {truncated(caption.heading, width - 2)} ", "$accent bold reverse")
    if caption.replaces_result:
        return [heading]
    rows = [row for row in caption_rows(caption, width) if row]
    if len(rows) > most and caption.text:  # a question gives way to its explanation
        rows = [row for row in caption_rows(replace(caption, question="", choices=()), width) if row]
    return [heading, from_rows(_cut_to(rows, most))]


def _cut_to(rows: list[TextRow], most: int) -> list[TextRow]:
    """Keep the whole sentences that fit in `most` rows, with a last row that says where the rest is."""
    if len(rows) <= most:
        return rows
    kept = rows[: most - 1]
    for index, row in reversed(list(enumerate(kept))):
        text, style = row[-1] if row else ("", "")
        if ends := list(SENTENCE_END.finditer(text)):
            kept = [*kept[:index], [*row[:-1], (text[: ends[-1].end()], style)]]
            break
    return [*kept, [("… (? shows the rest)", "axis")]]


def _heading(lesson: OpenLesson, login_name: str, width: int) -> Content:
    attempt = lesson.attempt
    facts = []
    if attempt.lesson.questions:
        facts.append(attempt.progress)
        if attempt.store.name:
            facts.append(truncated(login_name or attempt.student or "", 16))
        elif attempt.student is not None or not attempt.is_instant:
            facts.append("not saved")
        if attempt.lesson.due is not None:
            facts.append(feedback.due_text(attempt.lesson))
    aside = f"  {', '.join(facts)}" if facts else ""
    place = f": step {lesson.step.number} of {len(lesson.steps)} "
    title = truncated(lesson.title, width - cell_width(place + aside) - 1)
    return Content.assemble(paragraph(f" {title}{place}", "$accent bold reverse"), paragraph(aside, "$muted"))


def _question_rows(lesson: OpenLesson, width: int) -> list[TextRow]:
    question = lesson.step.question
    # Format 1 has always shown its question only until the result is revealed.
    if question is None or (lesson.is_revealed and lesson.attempt.lesson.format == 1):
        return []
    return text_rows(
        lesson.with_fixed_values(question.text), width, "bold", keep_layout=_keeps_layout(lesson)
    )


def _choices(lesson: OpenLesson) -> list[str]:
    question = lesson.step.question
    return [lesson.with_fixed_values(choice) for choice in question.choices] if question else []


def _text_rows(workspace: Workspace, lesson: OpenLesson, width: int) -> list[TextRow]:
    return text_rows(lesson.text(workspace.lesson_scene), width, keep_layout=_keeps_layout(lesson))


def _keeps_layout(lesson: OpenLesson) -> bool:
    return lesson.attempt.lesson.format > 1


def _verdict_rows(lesson: OpenLesson, width: int, *, in_full: bool = False) -> list[TextRow]:
    told = lesson.verdict(in_full=in_full)
    if told is None:
        return []
    return wrapped(told.text, width, _VERDICT_STYLES[told.is_right]) + wrapped(
        told.second_try, width, "$warning"
    )


def _instruction(lesson: OpenLesson) -> str:
    """What to do next, where the footer alone would not say it."""
    question = lesson.step.question
    if lesson.waits_to_reveal:
        return "Decide, then press space to see."
    if lesson.hides_result and lesson.lab_step not in (None, lesson.step) and not lesson.is_reading:
        own = "Press a to answer. " if lesson.step.takes_answer else ""
        return f"{own}The result stays hidden until you answer the prediction before this step."
    if question is None or not lesson.step.takes_answer or lesson.step.id in lesson.revealed_ids:
        return ""
    if lesson.is_answering:
        return ""
    attempt = lesson.attempt
    barrier = attempt.late_reason(lesson.step.id)
    if lesson.answer is not None:
        is_marked = (
            not attempt.is_instant and attempt.store.name and attempt.answer_states[lesson.step.id].counted
        )
        sentences = ["It is marked later." if is_marked else "", "" if barrier else "Press a to change it."]
        return " ".join(filter(None, sentences))
    if barrier is not None:
        return f"Press a to answer. It will not count, {LATE_REASONS[barrier]}."
    worth = f" ({points_text(question.points)})" if question.points else ""
    if question.predict:
        when = "when the teacher reveals it" if lesson.attempt.is_withheld(lesson.step.id) else "after that"
        return f"Predict first: press a to answer{worth}. The result is shown {when}."
    return f"Press a to answer{worth}." + ("" if lesson.is_reading else " You can explore first.")
