"""Exchange messages between a student's app and the class server."""

import asyncio
import contextlib
import os
import signal
import socket
from collections.abc import Hashable
from typing import Any

from engine.errors import InputError
from tui.app.controller import Controller, OpenDialog
from tui.classroom.ipc import MAX_LINE_BYTES, MessageChannel, Payload
from tui.classroom.messages import MAX_RESULT, PollUpdate, Presentation
from tui.classroom.student.account import ServerAccount
from tui.classroom.student.browser_controls import BrowserControls
from tui.classroom.student.modes import Following, ModeSwitcher
from tui.classroom.tasks import start_task
from tui.core.state import State
from tui.lessons.state_tables import migrate_step, state_from_table, state_to_table
from tui.worker.loop import IDLE_SECONDS, release_memory
from tui.worker.messages import WorkerMessage
from tui.workspace.scene import Scene
from tui.workspace.workspace import ResumePoint


def _parse_state(table: Any) -> State | None:
    """Return the app state that a stored table describes, or None if the table is invalid."""
    try:
        return state_from_table(table) if isinstance(table, dict) else None
    except InputError:
        return None


def parse_resume_point(table: Payload | None) -> ResumePoint | None:
    """Return the lab and lesson step where a student left off, or None if `table` is None or invalid.

    A table from database schema 1 is migrated, since it omits defaults that have changed since.
    """
    if table is None or (state := _parse_state(migrate_step(table["state"]))) is None:
        return None
    return ResumePoint(state, table["lesson"], table["step"])


def _resume_point_to_table(point: ResumePoint) -> Payload:
    """Return a resume point as JSON. The class database stores it, so no key may change its meaning."""
    return {"state": state_to_table(point.state), "lesson": point.lesson, "step": point.step}


class StudentLink(ModeSwitcher):
    """Receive the teacher's screen and polls from the server, and report what the student has open.

    `greeting` is the server's first message. `default_scene` is the precomputed opening screen, if there is
    one. With `offers_resume`, the app offers to reopen what the student had open at their last login.
    """

    frame_seconds = 1 / 15

    def __init__(
        self,
        server: socket.socket,
        account: ServerAccount,
        greeting: Payload,
        default_scene: Scene | None,
        *,
        offers_resume: bool,
    ) -> None:
        super().__init__(account)
        self.join_command = greeting["join"]
        self.resume_point = parse_resume_point(greeting["resume"]) if offers_resume else None
        self._server = server
        self._greeting = greeting
        self._default_message = WorkerMessage(0, done=True, scene=default_scene)
        self._last_poll_update = PollUpdate()
        self._idle_warning = ""
        self._channel = MessageChannel(MAX_LINE_BYTES + MAX_RESULT)
        self._last_sent: Payload = {"following": False}
        self._sent_resume_point: ResumePoint | None = None
        self._idle_timer: asyncio.TimerHandle | None = None

    def on_start(self, controller: Controller) -> None:
        """Apply the server's greeting, and start listening for its messages."""
        super().on_start(controller)
        self._controls = BrowserControls(controller, self)
        if controller.workspace.lesson is None:  # nobody needs an offer to return to the opening screen
            self._sent_resume_point = controller.workspace.resume_point
        self._receive(self._greeting)
        start_task(self._listen())

    def shared_message(self, state: State, versions: frozenset[Hashable]) -> WorkerMessage | None:
        """Return the precomputed or the teacher's result for `state`, or None to compute it locally."""
        if self._default_message.scene is not None and state == self._default_message.scene.state:
            return self._default_message
        return super().shared_message(state, versions)

    def before_screen_update(self, dialog: OpenDialog | None) -> None:
        """Apply changes that waited for a dialog to close, and send the server whatever changed on screen."""
        if self.has_dialog != (dialog is not None):
            self.has_dialog = dialog is not None
            self._controller.update()
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, release_memory)
        self._send_if_changed("following", isinstance(self.mode, Following))
        if self._account.in_browser:
            self._send_if_changed("controls", self._controls.describe(dialog.prompt if dialog else None))
        if (point := self.current_position) != self._sent_resume_point:
            self._sent_resume_point = point
            with contextlib.suppress(InputError):  # such as a Python kernel, which was refused anyway
                self._channel.send(resume_point=_resume_point_to_table(point))

    @property
    def alert(self) -> str:
        """Return the idle warning, or a notice that a dialog is hiding a poll, or "" if neither applies."""
        if not self._idle_warning and self.has_dialog and self.poll_reminder:
            return f"The teacher {self.poll_reminder}. Close this with Esc."
        return self._idle_warning

    def _send_if_changed(self, key: str, value: object) -> None:
        if self._last_sent.get(key) != value:
            self._last_sent[key] = value
            self._channel.send(**{key: value})

    async def _listen(self) -> None:
        """Handle the server's messages until it disconnects, and then kill this process and its worker."""
        await self._channel.run(self._server, self._receive)
        os.killpg(0, signal.SIGKILL)  # the server has gone, and perhaps the fork server with it

    def _receive(self, message: Payload) -> None:
        """Apply one message from the server, and update the screen."""
        self._controls.receive(message)  # first, since the browser acted before it saw this update
        if "presentation" in message:
            presentation = message["presentation"]
            self.set_presentation(presentation and Presentation.model_validate(presentation))
        if "poll_update" in message:
            self._receive_poll_update(PollUpdate.model_validate(message["poll_update"]))
        self._idle_warning = message.get("warning", self._idle_warning)
        self._controller.update()

    def _receive_poll_update(self, update: PollUpdate) -> None:
        """Store a changed poll status, and reload the lesson's answers if a poll opened, closed or ended."""
        previous = self._last_poll_update
        if update == previous:
            return
        self._last_poll_update = self._account.poll_update = update
        lesson = self._workspace.lesson
        if lesson is not None and (update.poll, update.withheld) != (previous.poll, previous.withheld):
            with contextlib.suppress(InputError):  # the next update or answer retries
                lesson.attempt.reload()
        self._controller.message = None  # an old message would hide the poll's status
