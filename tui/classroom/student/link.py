"""The link between a student's app and the class."""

import asyncio
import contextlib
import os
import signal
import socket
from collections.abc import Callable, Hashable
from typing import Any

from engine.errors import InputError
from tui.app import keys
from tui.app.class_page import ClassPage
from tui.app.controller import ClassAction, ClassLink, Controller, OpenDialog, Status
from tui.classroom.ipc import MAX_LINE_BYTES, MessageChannel, Payload
from tui.classroom.messages import MAX_RESULT, PollUpdate, Presentation
from tui.classroom.student.account import ServerAccount
from tui.classroom.student.controls import PageControls
from tui.classroom.student.screen import Following, StudentScreen
from tui.classroom.tasks import start_task
from tui.core.state import State
from tui.lessons.state_tables import migrate_step, state_from_table, state_to_table
from tui.worker.memory import QUIET_SECONDS, release_memory
from tui.worker.messages import Report
from tui.workspace.scene import Scene
from tui.workspace.workspace import Place


def _valid_state(table: Any) -> State | None:
    try:
        return state_from_table(table) if isinstance(table, dict) else None
    except InputError:
        return None


def _valid_place(table: Payload | None) -> Place | None:
    """Read a stored place. One from schema 1 omits the defaults that have changed since."""
    if table is None or (state := _valid_state(migrate_step(table["state"]))) is None:
        return None
    return Place(state, table["lesson"], table["step"])


def _place_table(place: Place) -> Payload:
    """The place as JSON. The class's records hold these, so a key never changes its meaning."""
    return {"state": state_to_table(place.state), "lesson": place.lesson, "step": place.step}


class StudentLink(ClassLink):
    """A student's link to the class: the teacher's screen and polls come in, and their place goes out."""

    frame_seconds = 1 / 15

    def __init__(
        self,
        server: socket.socket,
        account: ServerAccount,
        greeting: Payload,
        first_scene: Scene | None,
        *,
        offers_resume: bool,
    ) -> None:
        self.join_command = greeting["join"]
        self.resume = _valid_place(greeting["resume"]) if offers_resume else None
        self._server = server
        self._account = account
        self._greeting = greeting
        self._first_report = Report(0, done=True, scene=first_scene)
        self._last_news = PollUpdate()
        self._idle_warning = ""
        self._channel = MessageChannel(MAX_LINE_BYTES + MAX_RESULT)
        self._sent: Payload = {"following": False}
        self._sent_place: Place | None = None
        self._quiet_timer: asyncio.TimerHandle | None = None

    def opened(self, controller: Controller) -> None:
        """Start to listen to the server."""
        self._controller = controller
        self._screen = StudentScreen(controller, self._account)
        self._controls = PageControls(controller, self._screen)
        if controller.workspace.lesson is None:  # nobody needs an offer to return to the opening screen
            self._sent_place = controller.workspace.place
        self._receive(self._greeting)
        start_task(self._listen())

    def perform(self, action: Callable[[], object]) -> None:
        """Carry out the student's action, which may end following."""
        self._screen.perform(action)

    def update_workspace(self) -> None:
        """Put the teacher's state or question in the workspace, as the screen's mode requires."""
        self._screen.update_workspace()

    def shared_report(self, state: State, versions: frozenset[Hashable]) -> Report | None:
        """Return a report on this state from the fork server or the teacher, or None to compute it here."""
        if self._first_report.scene is not None and state == self._first_report.scene.state:
            return self._first_report
        return self._screen.shared_report(state, versions)

    def before_drawing(self, dialog: OpenDialog | None) -> None:
        """Catch up with the class once a dialog has closed, and tell the server what is on screen."""
        screen = self._screen
        if screen.has_dialog != (dialog is not None):
            screen.has_dialog = dialog is not None
            self._controller.update()
        if self._quiet_timer:
            self._quiet_timer.cancel()
        self._quiet_timer = asyncio.get_running_loop().call_later(QUIET_SECONDS, release_memory)
        self._send_if_changed("following", isinstance(screen.mode, Following))
        if self._account.in_browser:
            self._send_if_changed("controls", self._controls.describe(dialog.prompt if dialog else None))
        if (place := screen.place) != self._sent_place:
            self._sent_place = place
            with contextlib.suppress(InputError):  # such as a Python kernel, which was refused anyway
                self._channel.send(resume_point=_place_table(place))

    @property
    def page(self) -> ClassPage | None:
        """The student's own sample, while that is in front."""
        return self._screen.page

    @property
    def status(self) -> Status | None:
        """The news of the class."""
        return self._screen.status

    @property
    def alert(self) -> str:
        """The idle warning, or news of a poll that a dialog is hiding."""
        if not self._idle_warning and self._screen.has_dialog and self._screen.waiting_poll:
            return f"The teacher {self._screen.waiting_poll}. Close this with Esc."
        return self._idle_warning

    @property
    def hints(self) -> tuple[keys.Hint, ...]:
        """The keys that follow the teacher, and that lead to a poll."""
        return self._screen.hints

    def act(self, action: ClassAction) -> None:
        """Follow the teacher or stop, or go to the poll. The other keys are the teacher's."""
        if action == "follow":
            self._screen.set_following(not isinstance(self._screen.mode, Following))
        elif action == "poll":
            self._screen.show_poll()
        else:
            super().act(action)

    def _send_if_changed(self, key: str, value: object) -> None:
        if self._sent.get(key) != value:
            self._sent[key] = value
            self._channel.send(**{key: value})

    async def _listen(self) -> None:
        await self._channel.run(self._server, self._receive)
        os.killpg(0, signal.SIGKILL)  # the server has gone, and perhaps the fork server with it

    def _receive(self, message: Payload) -> None:
        self._controls.receive(message)  # first, since the page asked before it saw the news beside it
        if "presentation" in message:
            shown = message["presentation"]
            self._screen.set_presentation(shown and Presentation.model_validate(shown))
        if "news" in message and (news := PollUpdate.model_validate(message["news"])) != self._last_news:
            has_moved_on = (news.poll, news.withheld) != (self._last_news.poll, self._last_news.withheld)
            self._last_news = self._account.news = news
            if has_moved_on and (lesson := self._controller.workspace.lesson) is not None:
                with contextlib.suppress(InputError):  # the next news, or the next answer, tries again
                    lesson.attempt.reload()
            self._controller.message = None  # it would hide the news
        self._idle_warning = message.get("warning", self._idle_warning)
        self._controller.update()
