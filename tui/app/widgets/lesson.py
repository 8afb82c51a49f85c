"""The widgets that show a lesson's step: a panel under the chart, and a page that replaces the chart."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.widget import Widget

from tui.app.widgets.base import TextBlock, paragraph, rows_to_content
from tui.charts.text import SENTENCE_END, TextRow, cell_width, flowed, truncated, wrapped
from tui.export.lesson_text import choice_rows, points_text, text_rows
from tui.lessons import answer_parsing, feedback
from tui.lessons.scoring import LATE_REASONS
from tui.workspace.open_lesson import Caption, OpenLesson
from tui.workspace.workspace import Workspace

_FIELD_ROWS = 2  # the height of the answer panel while a number is typed
_VERDICT_STYLES = {True: "$success bold", False: "$error bold", None: "$accent"}


class AnswerRequested(Message):
    """Posted when the student clicks the lesson's text or the answer panel, in order to answer."""


class LessonPanel(TextBlock):
    """Show the lesson's title, its progress and the step's text, in at most a quarter of the window."""

    def show_step(self, workspace: Workspace, *, is_alone: bool) -> None:
        """Show the current step, or the step of the teacher who is being followed, or else hide.

        `is_alone` means that a very low window shows only this panel and the answer panel. This panel then
        takes half of the window, and has no heading.
        """
        lesson = workspace.lesson
        width, height = self.screen.size
        if lesson is None:
            caption = workspace.caption
            self.show(*(_caption_panel(caption, width, height // 4) if caption else [Content("")]))
            return
        if is_alone:
            self.show(rows_to_content(panel_rows(workspace, lesson, width, max(height // 2, 2))))
            return
        rows = panel_rows(workspace, lesson, width, height // 4) if workspace.shows_result else []
        self.show(_heading(lesson, workspace.login_name, width), rows_to_content(rows))

    def on_click(self) -> None:
        """Ask the screen to open the answer panel."""
        self.post_message(AnswerRequested())


class WrappedRows(Widget):
    """Show text that the callback `rows_for` wraps afresh for each width."""

    def __init__(self, rows_for: Callable[[int], list[TextRow]]) -> None:
        super().__init__()
        self.rows_for = rows_for

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        """Return the number of rows that the text takes at this width."""
        return len(self.rows_for(width))

    def render(self) -> Content:
        """Return the text, wrapped to the widget's width."""
        return rows_to_content(self.rows_for(self.size.width))


class LessonPage(VerticalScroll, can_focus=False):
    """Show a step's text in place of the result, for a step with no lab or a prediction still to be made."""

    def __init__(self) -> None:
        super().__init__()
        self._rows = WrappedRows(lambda width: [])
        self._step: object = None

    def compose(self) -> ComposeResult:
        """Yield the step's text."""
        yield self._rows

    def show_step(self, workspace: Workspace) -> None:
        """Show the current step if it replaces the result, and otherwise hide."""
        lesson = workspace.lesson
        self.display = not workspace.shows_result
        if not self.display:
            return
        step: object
        if lesson is not None:
            self._rows.rows_for = partial(all_rows, workspace, lesson, beside_answer_panel=True)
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
        """Ask the screen to open the answer panel."""
        self.post_message(AnswerRequested())


def all_rows(
    workspace: Workspace, lesson: OpenLesson, width: int, *, beside_answer_panel: bool = False
) -> list[TextRow]:
    """Return the current step in full, wrapped to `width`: question, choices, feedback, text and instruction.

    With `beside_answer_panel`, leave out the choices while the answer panel shows them.
    """
    parts = [
        _question_rows(lesson, width),
        [] if beside_answer_panel and lesson.shows_answer_panel else choice_rows(_choices(lesson), width),
        _verdict_rows(lesson, width, in_full=True),
        _text_rows(workspace, lesson, width),
        wrapped(lesson.problem, width, "$error"),
        wrapped(_instruction(lesson), width, "accent"),
    ]
    return [row for part in parts if part for row in ([], *part)][1:]


def panel_rows(workspace: Workspace, lesson: OpenLesson, width: int, max_rows: int) -> list[TextRow]:
    """Return the current step, wrapped to `width` and shortened to at most `max_rows` rows.

    If not everything fits, drop the instruction first. Then keep either the question, while it is being
    answered or nothing follows it, or else the feedback and the explanation.
    """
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
    rows = next((layout for layout in layouts if len(layout) <= max_rows), layouts[-1])
    if lesson.answer is not None and not lesson.shows_answer_panel and not _choices(lesson):
        # Blank rows stand in for the field and its hint, so that the chart keeps its size after the answer.
        rows += [[(" ", "")]] * (min(len(question) + _FIELD_ROWS, max_rows) - len(rows))
    return _truncate_rows(rows, max_rows)


def caption_rows(caption: Caption, width: int) -> list[TextRow]:
    """Return a caption (the text of the teacher's step) wrapped to `width`, with blank rows between its
    parts.
    """
    parts = [
        text_rows(caption.question, width, "bold", keep_layout=caption.keeps_layout),
        choice_rows(caption.choices, width),
        text_rows(caption.text, width, keep_layout=caption.keeps_layout),
    ]
    return [row for part in parts if part for row in ([], *part)][1:]


def _caption_panel(caption: Caption, width: int, max_rows: int) -> list[Content]:
    """Return the heading of the teacher's step, and at most `max_rows` rows of its text."""
    heading = paragraph(f" {truncated(caption.heading, width - 2)} ", "$accent bold reverse")
    if caption.replaces_result:
        return [heading]
    rows = [row for row in caption_rows(caption, width) if row]
    if len(rows) > max_rows and caption.text:  # drop the question to fit its explanation
        rows = [row for row in caption_rows(replace(caption, question="", choices=()), width) if row]
    return [heading, rows_to_content(_truncate_rows(rows, max_rows))]


def _truncate_rows(rows: list[TextRow], max_rows: int) -> list[TextRow]:
    """Return the rows if they fit, or else the whole sentences that do and a last row that points to the
    rest.
    """
    if len(rows) <= max_rows:
        return rows
    shown = rows[: max_rows - 1]
    for index, row in reversed(list(enumerate(shown))):
        text, style = row[-1] if row else ("", "")
        if ends := list(SENTENCE_END.finditer(text)):
            shown = [*shown[:index], [*row[:-1], (text[: ends[-1].end()], style)]]
            break
    return [*shown, [("… (? shows the rest)", "axis")]]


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
    details = f"  {', '.join(facts)}" if facts else ""
    position = f": step {lesson.step.number} of {len(lesson.steps)} "
    title = truncated(lesson.title, width - cell_width(position + details) - 1)
    return Content.assemble(
        paragraph(f" {title}{position}", "$accent bold reverse"), paragraph(details, "$muted")
    )


def _question_rows(lesson: OpenLesson, width: int) -> list[TextRow]:
    question = lesson.step.question
    # A lesson file of format 1 shows its question only until the result is revealed.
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
    """Return whether the lesson's line breaks are preserved, as they are from format 2 on."""
    return lesson.attempt.lesson.format > 1


def _verdict_rows(lesson: OpenLesson, width: int, *, in_full: bool = False) -> list[TextRow]:
    verdict = lesson.verdict(in_full=in_full)
    if verdict is None:
        return []
    return wrapped(verdict.text, width, _VERDICT_STYLES[verdict.is_right]) + wrapped(
        verdict.second_try, width, "$warning"
    )


def _instruction(lesson: OpenLesson) -> str:
    """Return a sentence that tells the student what to do next, or an empty string if the footer suffices."""
    question = lesson.step.question
    if lesson.waits_to_reveal:
        return "Decide, then press space to see."
    if lesson.hides_result and lesson.lab_step not in (None, lesson.step) and not lesson.is_reading:
        prompt = "Press a to answer. " if lesson.step.takes_answer else ""
        return f"{prompt}The result stays hidden until you answer the prediction before this step."
    if question is None or not lesson.step.takes_answer or lesson.step.id in lesson.revealed_ids:
        return ""
    if lesson.is_answering:
        return ""
    attempt = lesson.attempt
    late_reason = attempt.late_reason(lesson.step.id)
    if lesson.answer is not None:
        is_marked = (
            not attempt.is_instant and attempt.store.name and attempt.answer_states[lesson.step.id].counted
        )
        sentences = [
            "It is marked later." if is_marked else "",
            "" if late_reason else "Press a to change it.",
        ]
        return " ".join(filter(None, sentences))
    if late_reason is not None:
        return f"Press a to answer. It will not count, {LATE_REASONS[late_reason]}."
    points = f" ({points_text(question.points)})" if question.points else ""
    if question.predict:
        when = "when the teacher reveals it" if lesson.attempt.is_withheld(lesson.step.id) else "after that"
        return f"Predict first: press a to answer{points}. The result is shown {when}."
    return f"Press a to answer{points}." + ("" if lesson.is_reading else " You can explore first.")
