"""The exchanges of a lesson: choosing one, giving a name, answering, and finishing."""

from dataclasses import replace

from engine.errors import InputError
from engine.phrases import counted
from tui import lessons
from tui.app.controller import Status
from tui.app.screens.dialogs import ChoiceDialog, PromptDialog
from tui.app.screens.exchange_base import ExchangeBase
from tui.lessons import responses
from tui.lessons.attempt import checked_name, start_attempt
from tui.lessons.marking import FilledQuestion
from tui.lessons.schema import Lesson
from tui.workspace import browsing
from tui.workspace.browsing import Entry
from tui.workspace.open_lesson import OpenLesson


class LessonExchanges(ExchangeBase):
    """Opens the dialogs of a lesson, and acts on their answers."""

    def choose(self, finished: OpenLesson | None = None) -> None:
        """Offer the lessons. After one that is `finished`, the next is ready to be taken."""
        entries = browsing.lesson_entries(self._controller.policy)
        titles = [entry.name for entry in entries]
        first = 0
        heading = "Lessons"
        if finished is not None:
            first = (titles.index(finished.title) + 1) % len(titles) if finished.title in titles else 0
            score = f": {finished.score}" if finished.attempt.answers and finished.score else ""
            heading = f"Lesson finished{score}. Take another?"
        numbered = [
            replace(entry, name=f"{number:2}  {entry.name}") for number, entry in enumerate(entries, 1)
        ]
        self.ask(ChoiceDialog(heading, numbered, first), lambda entry: self.open(entry.value))

    def open(self, name: str) -> None:
        """Start a shipped lesson or a lesson file, or carry on with it."""
        lesson = lessons.open_lesson(name, self._controller.policy)
        self._start(lesson)
        self.ask_name_if_needed()

    def ask_name_if_needed(self) -> None:
        """Ask who the student is, if the lesson is marked later: without a name, its answers are lost."""
        lesson = self._workspace.lesson
        if lesson is None or lesson.attempt.student is not None or self._controller.policy.guest:
            return
        if (
            lesson.attempt.is_instant
            or not lesson.attempt.lesson.questions
            or self._controller.link.is_teacher
        ):
            return

        def named(name: str) -> None:
            self._start(lesson.attempt.lesson, checked_name(name))

        hint = "Your numbers depend on it, and your answers are saved under it."
        self.ask(PromptDialog("Your name", "", hint), named)

    def _start(self, lesson: Lesson, student: str | None = None) -> None:
        workspace = self._workspace
        file = None if student or self._controller.policy.guest else workspace.answers_files.get(lesson.title)
        attempt = start_attempt(lesson, student or workspace.student, self._controller.policy, file)
        workspace.open_lesson(attempt, attempt.resume_index)

    def next_step(self) -> None:
        """Reveal what the step holds back, or take the next step, or at the end say what is left to do."""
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

        def chosen(entry: Entry) -> None:
            if entry is back:
                self._workspace.go_to_step(steps[0].number - 1)
            else:
                self._finish(lesson)

        self.ask(ChoiceDialog(title, [back, Entry("Leave", "and carry on another time")]), chosen)

    def _finish(self, lesson: OpenLesson) -> None:
        attempt = lesson.attempt
        self._workspace.leave_lesson()
        if attempt.store.name and attempt.answers:
            self._controller.message = Status(f"Your answers are in {attempt.store.name}", "success")
        self.choose(finished=lesson)

    def answer(self) -> None:
        """Ask for the answer to the current step's question."""
        lesson = self._workspace.lesson
        if lesson is None or not lesson.step.takes_answer:
            self._controller.message = Status("There is no question to answer here.")
        elif (question := lesson.question) is None:
            lesson.problem = ""  # so that the controller tries again
            self._controller.message = Status("The question's numbers are not ready yet.", "warning")
        elif question.choices:
            self._ask_for_choice(lesson, question)
        else:
            self._ask_for_text(lesson, question, "" if lesson.attempt.is_instant else lesson.answer or "")

    def _ask_for_choice(self, lesson: OpenLesson, question: FilledQuestion) -> None:
        from tui.app.screens.answer_dialogs import AnswerChoiceDialog  # TextArea would slow the launch

        names = responses.labelled(question.choices)
        entries = [Entry(name, value=choice) for name, choice in zip(names, question.choices, strict=True)]
        first = question.choices.index(lesson.answer) if lesson.answer in question.choices else 0
        dialog = AnswerChoiceDialog(
            self._heading(question), entries, first, responses.letters(question.choices)
        )
        self.ask(dialog, lambda entry: self._give(lesson, entry.value))

    def _ask_for_text(
        self, lesson: OpenLesson, question: FilledQuestion, value: str, fault: str = ""
    ) -> None:
        from tui.app.screens.answer_dialogs import AnswerTextDialog

        def typed(text: str) -> None:
            try:
                self._give(lesson, text)
            except InputError as error:  # what was typed stays, also if it could not be saved
                self._ask_for_text(lesson, question, text, error.message)

        hint = "A number, such as 0.125, 1/8 or 1e-3." if question.expects_number else "In your own words."
        self.ask(AnswerTextDialog(self._heading(question), value, fault or hint, is_fault=bool(fault)), typed)

    def _heading(self, question: FilledQuestion) -> str:
        """The question for a dialog that covers it. On a page in the result's place, it stays in sight."""
        return question.text if self._workspace.shows_result else ""

    def _give(self, lesson: OpenLesson, text: str) -> None:
        lesson.give_answer(text)
        attempt = lesson.attempt
        attempt.record_files(self._workspace.files_read)
        if attempt.standings[lesson.step.id].refused:
            self._controller.message = Status(f"Your first answer counts: {lesson.answer}", "warning")
        elif attempt.store.name:
            self._controller.message = Status(f"Saved in {attempt.store.name}", "success")
