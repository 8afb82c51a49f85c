"""Run a student's app for a browser. The app outlives its tab for a while, so that a reload resumes it."""

import asyncio
from collections.abc import Hashable
from typing import Any

from tui.classroom.identity import Student
from tui.classroom.ipc import Payload
from tui.classroom.server.classroom import Classroom
from tui.classroom.server.session import Session, SessionEnd
from tui.classroom.server.supervisor import run_session
from tui.classroom.server.terminal import REDRAW_KEY, SET_APP_MODES, Terminal, usable_size
from tui.classroom.tasks import start_task
from tui.classroom.web.tab import EndCause, Tab

RECONNECT_TIMEOUT_SECONDS = 120.0  # how long an app keeps running without a tab
OTHER_TAB_MESSAGE = "The app is now open in another tab or window."


class BrowserApp:
    """Implement a session's `Client` for a browser: one running app, shown in at most one tab at a time."""

    join_command = ""

    def __init__(
        self, classroom: Classroom, student: Student, log_name: str, login: Hashable, columns: int, rows: int
    ) -> None:
        """Start the app. Without a roster, `login` is the key for its rate limits and poll votes."""
        self.log_name = log_name
        self.connection = login
        self.page_id = ""  # identifies the page load that last showed the app
        self.end_notice: tuple[EndCause, str] | None = None  # the cause and message, once it has ended
        self.tab: Tab | None = None
        self._classroom = classroom
        self._has_output = False
        self._controls: Payload = {}
        self._reconnect_timer: asyncio.TimerHandle | None = None
        terminal = Terminal("xterm-256color", usable_size(columns, rows))
        self._session = Session(student, self, "", terminal)
        self.task = start_task(self._run())

    async def attach(self, tab: Tab, columns: int, rows: int) -> None:
        """Show the app in `tab`, closing any other tab, and return when this tab or the app ends."""
        if self.tab:
            self.tab.end("other tab", OTHER_TAB_MESSAGE)
        if self._reconnect_timer:
            self._reconnect_timer.cancel()
        self.tab = tab
        self.page_id = tab.page_id
        self._set_connected(True)
        try:
            self._session.resize(columns, rows)
            if self._has_output:
                await tab.send(SET_APP_MODES)
                await self._session.write_input(REDRAW_KEY)
            if self._controls:
                await tab.send(["controls", self._controls])
            await tab.run(self._receive)
        finally:
            if self.tab is tab:
                self.tab = None
                self._set_connected(False)
                self._start_reconnect_timer()

    def log_out(self, message: str, reason: str) -> None:
        """End the app because its login has ended, with a message for the student and a reason to log."""
        if self.tab:
            self.tab.end("logged out", message)
        # A session that was created in this iteration of the event loop has no task to cancel yet.
        asyncio.get_running_loop().call_soon(self._session.terminate, message, reason)

    async def send(self, data: bytes, *, is_error: bool) -> None:
        """Send output to the tab. Without a tab it is dropped, since the app redraws for the next tab."""
        self._has_output = True
        if self.tab:
            await self.tab.send(data)

    def show_controls(self, controls: Payload) -> None:
        """Send the page the buttons and the answer form that go with the app's screen."""
        self._controls = controls
        if self.tab:
            start_task(self.tab.send(["controls", controls]))

    async def ping(self) -> bool:
        """Return whether a tab is attached and replies to a ping in time."""
        return self.tab is not None and await self.tab.ping()

    async def wait_closed(self) -> None:
        """Wait until the tab, if there is one, has closed."""
        if self.tab:
            await self.tab.closed.wait()

    async def _run(self) -> None:
        self.end_notice = _end_notice(await run_session(self._classroom, self._session))
        if self._reconnect_timer:
            self._reconnect_timer.cancel()
        if self.tab:
            self.tab.end(*self.end_notice)

    def _set_connected(self, is_connected: bool) -> None:
        self._session.is_connected = is_connected
        self._classroom.broadcaster.send_counts()

    def _start_reconnect_timer(self) -> None:
        if self.end_notice is None:
            message = "The connection was lost for too long, so your session was closed."
            self._reconnect_timer = asyncio.get_running_loop().call_later(
                RECONNECT_TIMEOUT_SECONDS, self._session.terminate, message, "the connection was lost"
            )

    async def _receive(self, message: Any) -> None:
        match message:
            case ["stdin", str(text)] if keys := text.encode(errors="ignore"):  # b"" would end the input
                await self._session.write_input(keys)
            case ["resize", {"width": int(columns), "height": int(rows)}] if min(columns, rows) >= 0:
                self._session.resize(columns, rows)
            case ["request", dict(request)]:
                self._session.forward_controls(request)


def _end_notice(ending: SessionEnd) -> tuple[EndCause, str]:
    """Return the cause and the message that the page shows when a session has ended."""
    if ending.message:
        return "dismissed", ending.message
    if ending.status:
        return "fault", "The app has ended with an error."
    return "quit", "You have left the app."
