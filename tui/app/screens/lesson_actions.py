"""The lessons' actions: choosing a lesson, giving a name, answering, moving on and finishing."""

import asyncio
import time
from dataclasses import replace
from functools import partial

from engine.errors import InputError
from engine.phrases import counted
from tui import lessons
from tui.app.controller import Status
from tui.app.screens.dialogs import ChoiceDialog, PromptDialog, TextDialog
from tui.app.screens.layout import MainLayout
from tui.app.widgets.lesson import WrappedRows
from tui.export.marked_sheet import score_text, sheet_rows
from tui.lessons.attempt import start_attempt
from tui.lessons.marked_sheet import returned_sheets
from tui.lessons.model import Lesson
from tui.lessons.names import validate_name
from tui.workspace import browsing
from tui.workspace.browsing import Entry
from tui.workspace.open_lesson import OpenLesson

QUESTION_SECONDS = 2.0  # how long a key that starts an answer waits for the question to be computed


class LessonActions:
    """Run a lesson's actions for the main screen, opening the dialogs that they need."""

    def __init__(self, screen: MainLayout) -> None:
        self._screen = screen
        self._controller = screen.controller
        self._workspace = screen.controller.workspace

    def choose(self, finished: OpenLesson | None = None) -> None:
        """Offer the lessons and any marked work. If a lesson was just `finished`, highlight the next
        lesson.
        """
        entries = browsing.lesson_entries(self._controller.policy)
        titles = [entry.name for entry in entries]
        next_index = 0
        heading = "Lessons"
        if finished is not None:
            next_index = (titles.index(finished.title) + 1) % len(titles) if finished.title in titles else 0
            score = f": {finished.score}" if finished.attempt.answers and finished.score else ""
            heading = f"Lesson finished{score}. Take another?"
        numbered = [
            replace(entry, name=f"{number:2}  {entry.name}") for number, entry in enumerate(entries, 1)
        ]
        sheets = {
            Entry(f"Marked: {sheet.lesson}", score_text(sheet)): sheet
            for sheet in ([] if finished else returned_sheets(self._controller.policy.account))
        }

        def on_choice(entry: Entry) -> None:
            if entry in sheets:
                self._screen.open_dialog(
                    TextDialog(entry.name, [WrappedRows(partial(sheet_rows, sheets[entry]))]), lambda _: None
                )
            else:
                self.open(entry.value)

        self._screen.open_dialog(ChoiceDialog(heading, [*sheets, *numbered], next_index), on_choice)

    def open(self, name: str) -> None:
        """Start or resume the built-in lesson or lesson file called `name`."""
        lesson = lessons.open_lesson(name, self._controller.policy)
        self._start(lesson)
        self.ask_name_if_needed()

    def ask_name_if_needed(self) -> None:
        """Ask for the student's name if the lesson is marked later, since its answers are saved under that
        name.
        """
        lesson = self._workspace.lesson
        if lesson is None or lesson.attempt.student is not None or self._controller.policy.guest:
            return
        if (
            lesson.attempt.is_instant
            or not lesson.attempt.lesson.questions
            or self._controller.link.is_teacher
        ):
            return

        def on_name(name: str) -> None:
            self._start(lesson.attempt.lesson, validate_name(name))

        hint = "Your numbers depend on it, and your answers are saved under it."
        self._screen.open_dialog(PromptDialog("Your name", "", hint), on_name)

    def _start(self, lesson: Lesson, student: str | None = None) -> None:
        workspace = self._workspace
        file = None if student or self._controller.policy.guest else workspace.answers_files.get(lesson.file)
        attempt = start_attempt(lesson, student or workspace.student, self._controller.policy, file)
        workspace.open_lesson(attempt, attempt.resume_index)

    def next_step(self) -> None:
        """Reveal the step's hidden result, or go to the next step, or finish the lesson after its last step.

        If answers are being saved and some questions have none, ask before finishing.
        """
        lesson = self._workspace.lesson
        if lesson is None or lesson.waits_to_reveal or lesson.step is not lesson.steps[-1]:
            self._workspace.next_step()
            if self._workspace.current.failure:
                self._controller.reread_files()  # the data that was missing may be there by now
        elif lesson.attempt.store.name and lesson.attempt.unanswered:
            self._offer_unanswered(lesson)
        else:
            self._finish(lesson)

    def _offer_unanswered(self, lesson: OpenLesson) -> None:
        steps = lesson.attempt.unanswered
        back = Entry("Go back", f"to step {steps[0].number}")
        title = f"{counted(len(steps), 'question')} {'has' if len(steps) == 1 else 'have'} no answer yet"

        def on_choice(entry: Entry) -> None:
            if entry is back:
                self._workspace.go_to_step(steps[0].number - 1)
            else:
                self._finish(lesson)

        self._screen.open_dialog(
            ChoiceDialog(title, [back, Entry("Leave", "and carry on another time")]), on_choice
        )

    def _finish(self, lesson: OpenLesson) -> None:
        attempt = lesson.attempt
        self._workspace.leave_lesson()
        if attempt.store.name and attempt.answers:
            self._controller.message = Status(f"Your answers are in {attempt.store.name}", "success")
        self.choose(finished=lesson)

    async def start_answer(self, first_character: str = "") -> None:
        """Focus the answer panel, or say why there is nothing to answer.

        `first_character` is a digit or sign that the user has already typed.
        """
        await self._wait_for_question()
        await self._screen.update_lesson()
        panel = self._screen.answer_panel
        if panel.shown_question is None:
            self._screen.perform(self._explain_no_question)
        else:
            self._screen.perform(panel.open, first_character)

    async def awaits_number(self) -> bool:
        """Return whether the step asks for a number and has no answer yet, after waiting for its question."""
        await self._wait_for_question()
        lesson = self._workspace.lesson
        question = lesson.question if lesson and lesson.awaits_answer and lesson.answer is None else None
        return question is not None and question.expects_number

    async def _wait_for_question(self) -> None:
        """Wait up to `QUESTION_SECONDS` for the question's values. Keys typed meanwhile stay in the key
        queue.
        """
        lesson = self._workspace.lesson
        deadline = time.monotonic() + QUESTION_SECONDS
        while lesson and lesson.step.takes_answer and lesson.question is None and self._controller.busy:
            if time.monotonic() > deadline:
                return
            await asyncio.sleep(0.02)

    def _explain_no_question(self) -> None:
        """Say in the status bar why there is nothing to answer."""
        lesson = self._workspace.lesson
        if lesson is None or not lesson.step.takes_answer:
            self._controller.message = Status("There is no question to answer here.")
        else:
            lesson.problem = ""  # so that the controller tries again
            self._controller.message = Status("The question's numbers are not ready yet.", "warning")

    def send(self) -> None:
        """Store the answer in the answer panel. If it is invalid or cannot be stored, keep it there and say
        why.
        """
        panel = self._screen.answer_panel
        if panel.shown_question is None or panel.is_outdated:
            return
        lesson = panel.shown_question.lesson
        if panel.shown_question.question.choices and not panel.text:
            panel.show_error("Nothing is chosen yet. Tap a choice, or press its letter or an arrow.")
            return
        try:
            lesson.give_answer(panel.text)
        except InputError as error:
            panel.show_error(error.message)
            return
        panel.finish_sending()
        attempt = lesson.attempt
        attempt.record_files(self._workspace.files_read)
        answer_state = attempt.answer_states[lesson.step.id]
        if answer_state.late and answer_state.counted and not lesson.is_live:
            which = "first" if answer_state.counted.is_final else "earlier"
            self._controller.message = Status(
                f"Your {which} answer counts: {answer_state.counted.text}", "warning"
            )
        elif attempt.store.name and not answer_state.late:
            self._controller.message = Status(f"Saved in {attempt.store.name}", "success")
