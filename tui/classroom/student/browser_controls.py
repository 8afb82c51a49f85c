"""Drive the HTML controls beside a student's app in a browser: one button, and a form for answers.

The controls follow from the app's mode, and are sent to the browser as JSON whenever they change. The browser
sends back these keys:

- `action`: the name of the button that was pressed.
- `draft` or `answer`: text, with the id of the question that it was typed for.
- `has_form`: whether the form is visible, which it is only while the on-screen keys are shown.
"""

from string import ascii_lowercase
from typing import Any

from engine.errors import InputError
from tui.app.controller import Controller, Status
from tui.classroom.ipc import Payload
from tui.classroom.student.modes import Following, InQuestion, InSample, LiveLesson, ModeSwitcher, OwnWork
from tui.lessons import answer_parsing, feedback
from tui.lessons.questions import FilledQuestion, join_choices
from tui.workspace.open_lesson import OpenLesson


class BrowserControls:
    """Describe the browser's button and answer form, and carry out what the student does with them."""

    def __init__(self, controller: Controller, modes: ModeSwitcher) -> None:
        self._controller = controller
        self._workspace = controller.workspace
        self._modes = modes
        self._rejection = ("", "")  # a question's id, and why its last answer was refused
        self._sent_count = 0  # lets the page tell a new answer from an equal one before it

    def describe(self, prompt: str | None) -> Payload:
        """Return the state of the controls as JSON. `prompt` is the label of an open text dialog, if any."""
        return {
            "action": self._describe_button(),
            "prompt": prompt,
            "question": self._describe_question(),
            "has_form": self._workspace.has_outside_form,
        }

    def receive(self, message: Payload) -> None:
        """Carry out the browser's requests in a message from the server, ignoring any that are malformed."""
        if "has_form" in message:
            self._workspace.has_outside_form = message["has_form"] is True
        for kind in ("draft", "answer"):
            match message.get(kind):
                case {"id": str(id), "text": str(text)}:
                    self._receive_text(id, text.encode(errors="replace").decode(), is_sent=kind == "answer")
        if (button := self._describe_button()) is not None and message.get("action") == button["name"]:
            try:
                self._controller.perform(lambda: self._press_button(button["name"]))
            except InputError as error:
                self._controller.message = Status(error.message, "error")

    def _describe_button(self) -> dict[str, Any] | None:
        """Return the button's name, label and emphasis for the current mode, or None if there is no
        button.
        """
        modes = self._modes
        if modes.has_dialog:
            return None
        match modes.mode:
            case InQuestion() | InSample():
                return {"name": "leave", "label": "Back to your work", "is_urged": False}
            case _ if modes.poll_reminder:
                return {"name": "poll", "label": f"The teacher {modes.poll_reminder}", "is_urged": True}
            case Following():
                return {"name": "explore", "label": "Stop following", "is_urged": False}
            case OwnWork() if modes.presentation is not None:
                return {"name": "follow", "label": "Follow the teacher", "is_urged": True}
        return None

    def _press_button(self, name: str) -> None:
        if name == "leave":
            self._modes.leave_poll()
        elif name == "poll":
            self._modes.show_poll()
        else:
            self._modes.set_following(name == "follow")

    def _current_question(self) -> tuple[str, OpenLesson, FilledQuestion] | None:
        """Return the form id, lesson and question of the current step, or None if it takes no answer.

        The form id changes each time that the teacher asks the question.
        """
        lesson = self._workspace.lesson
        if lesson is None or not lesson.step.takes_answer or (question := lesson.question) is None:
            return None
        token = lesson.token if isinstance(lesson, LiveLesson) else ""
        return f"{token}/{lesson.attempt.lesson.file}/{question.id}", lesson, question

    def _describe_question(self) -> Payload | None:
        """Return the contents of the answer form as JSON, or None if no question is visible."""
        if (
            (current := self._current_question()) is None
            or self._modes.page is not None
            or self._modes.has_dialog
        ):
            return None
        id, lesson, question = current
        draft = self._workspace.drafts.text(lesson.attempt, question.id)
        if lesson.answer is not None and not lesson.attempt.is_final(question):
            draft = draft or lesson.answer
        if question.choices:
            draft = ",".join(
                ascii_lowercase[question.choices.index(choice)] for choice in question.picked(draft)
            )
        return {
            "id": id,
            "text": question.text,
            "kind": "choice" if question.choices else "number" if question.expects_number else "text",
            "choices": list(answer_parsing.label_choices(question.choices)),
            "several": question.expects_several,
            "draft": draft,  # for choices, their letters
            "answer": lesson.answer,
            "sends": self._sent_count,
            "warning": feedback.warning_before_sending(lesson.attempt, lesson.step, question),
            "problem": self._rejection[1] if self._rejection[0] == id else "",
        }

    def _receive_text(self, id: str, text: str, *, is_sent: bool) -> None:
        """Save `text` as a draft, or with `is_sent` as the answer. Drop it if the form `id` is out of
        date.
        """
        current = self._current_question()
        if current is None or current[0] != id:
            if is_sent:
                self._controller.message = Status("Not sent: that question has left the screen.", "error")
            return
        _, lesson, question = current
        if question.choices:
            letters = text.split(",")
            text = join_choices(
                choice
                for letter, choice in zip(ascii_lowercase, question.choices, strict=False)
                if letter in letters
            )
        drafts = self._workspace.drafts
        drafts.update(lesson.attempt, question.id, text, is_typed=not question.choices)
        drafts.outside_edits += 1
        self._rejection = ("", "")
        if is_sent:
            try:
                lesson.give_answer(text)
            except InputError as error:
                self._rejection = (id, error.message)
            else:
                drafts.forget(lesson.attempt, question.id)
                self._sent_count += 1
        drafts.save()
