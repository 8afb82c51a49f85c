"""The controls that the page shows beside a student's app: one button for the class, and a form to answer in.

They are derived from the screen's mode, and sent as JSON whenever they change. The page sends back an
`action` by its name, a `draft` or an `answer` with the id of the question that it was typed for, and whether
it `has_form`, which it has only while its on-screen keys are shown.
"""

from string import ascii_lowercase
from typing import Any

from engine.errors import InputError
from tui.app.controller import Controller, Status
from tui.classroom.ipc import Payload
from tui.classroom.student.live_lesson import LiveLesson
from tui.classroom.student.screen import Following, OwnWork, Question, Sample, StudentScreen
from tui.lessons import answer_parsing, feedback
from tui.lessons.questions import FilledQuestion, join_choices
from tui.workspace.open_lesson import OpenLesson


class PageControls:
    """Describes the controls, and carries out what the student does with them."""

    def __init__(self, controller: Controller, screen: StudentScreen) -> None:
        self._controller = controller
        self._workspace = controller.workspace
        self._screen = screen
        self._problem = ("", "")  # a question's id, and why its last answer was refused
        self._sends = 0  # lets the page tell a new answer from an equal one before it

    def describe(self, prompt: str | None) -> Payload:
        """Return the controls. `prompt` is the label of an open dialog that takes text."""
        return {
            "action": self._action(),
            "prompt": prompt,
            "question": self._question(),
            "has_form": self._workspace.has_outside_form,
        }

    def receive(self, message: Payload) -> None:
        """Carry out the page's requests in a message from the server, and ignore any that are malformed."""
        if "has_form" in message:
            self._workspace.has_outside_form = message["has_form"] is True
        for kind in ("draft", "answer"):
            match message.get(kind):
                case {"id": str(id), "text": str(text)}:
                    self._take_text(id, text.encode(errors="replace").decode(), is_sent=kind == "answer")
        if (offered := self._action()) is not None and message.get("action") == offered["name"]:
            try:
                self._controller.perform(lambda: self._act(offered["name"]))
            except InputError as error:
                self._controller.message = Status(error.message, "error")

    def _action(self) -> dict[str, Any] | None:
        screen = self._screen
        if screen.has_dialog:
            return None
        match screen.mode:
            case Question() | Sample():
                return {"name": "leave", "label": "Back to your work", "is_urged": False}
            case _ if screen.waiting_poll:
                return {"name": "poll", "label": f"The teacher {screen.waiting_poll}", "is_urged": True}
            case Following():
                return {"name": "explore", "label": "Stop following", "is_urged": False}
            case OwnWork() if screen.presentation is not None:
                return {"name": "follow", "label": "Follow the teacher", "is_urged": True}
        return None

    def _act(self, name: str) -> None:
        if name == "leave":
            self._screen.leave_poll()
        elif name == "poll":
            self._screen.show_poll()
        else:
            self._screen.set_following(name == "follow")

    def _asked(self) -> tuple[str, OpenLesson, FilledQuestion] | None:
        """Return the question on screen with its lesson, and an id that is new each time that it is asked."""
        lesson = self._workspace.lesson
        if lesson is None or not lesson.step.takes_answer or (question := lesson.question) is None:
            return None
        token = lesson.token if isinstance(lesson, LiveLesson) else ""
        return f"{token}/{lesson.attempt.lesson.file}/{question.id}", lesson, question

    def _question(self) -> Payload | None:
        if (asked := self._asked()) is None or self._screen.page is not None or self._screen.has_dialog:
            return None
        id, lesson, question = asked
        draft = self._workspace.drafts.text(lesson.attempt, question.id)
        if lesson.answer is not None and not lesson.attempt.is_final(question):
            draft = draft or lesson.answer
        if question.choices:
            draft = ",".join(ascii_lowercase[question.choices.index(one)] for one in question.picked(draft))
        return {
            "id": id,
            "text": question.text,
            "kind": "choice" if question.choices else "number" if question.expects_number else "text",
            "choices": list(answer_parsing.label_choices(question.choices)),
            "several": question.expects_several,
            "draft": draft,  # for choices, their letters
            "answer": lesson.answer,
            "sends": self._sends,
            "warning": feedback.warning_before_sending(lesson.attempt, lesson.step, question),
            "problem": self._problem[1] if self._problem[0] == id else "",
        }

    def _take_text(self, id: str, text: str, *, is_sent: bool) -> None:
        """Keep a draft or store an answer, but only for the question that it was typed for."""
        asked = self._asked()
        if asked is None or asked[0] != id:
            if is_sent:
                self._controller.message = Status("Not sent: that question has left the screen.", "error")
            return
        _, lesson, question = asked
        if question.choices:
            letters = text.split(",")
            text = join_choices(
                choice
                for letter, choice in zip(ascii_lowercase, question.choices, strict=False)
                if letter in letters
            )
        drafts = self._workspace.drafts
        drafts.keep(lesson.attempt, question.id, text, is_typed=not question.choices)
        drafts.outside_edits += 1
        self._problem = ("", "")
        if is_sent:
            try:
                lesson.give_answer(text)
            except InputError as error:
                self._problem = (id, error.message)
            else:
                drafts.forget(lesson.attempt, question.id)
                self._sends += 1
        drafts.save()
