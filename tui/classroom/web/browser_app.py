"""A student's app as a browser sees it. It outlives its socket for a while, so that a reload carries on."""

import asyncio
from collections.abc import Hashable
from typing import Any

from tui.classroom.identity import Student
from tui.classroom.ipc import Payload
from tui.classroom.server.classroom import Classroom
from tui.classroom.server.session import Session, SessionEnd
from tui.classroom.server.supervisor import run_session
from tui.classroom.tasks import start_task
from tui.classroom.terminal import REDRAW_KEY, SET_UP, Terminal, usable_size
from tui.classroom.web.tab import Cause, Tab

AWAY_SECONDS = 120.0  # for which an app without a tab keeps its place in the class
OTHER_TAB = "The app is now open in another tab or window."


class BrowserApp:
    """A session's `Client` in a browser: one running app, shown in at most one tab at a time."""

    join_command = ""

    def __init__(
        self, classroom: Classroom, student: Student, log_name: str, login: Hashable, columns: int, rows: int
    ) -> None:
        """Start the app. Floods of answers are counted against `login`, if the name is unproven."""
        self.log_name = log_name
        self.connection = login
        self.page_id = ""  # of the page that was the last to show it
        self.farewell: tuple[Cause, str] | None = None  # once it has ended
        self.tab: Tab | None = None
        self._classroom = classroom
        self._has_output = False
        self._controls: Payload = {}
        self._away_timer: asyncio.TimerHandle | None = None
        terminal = Terminal("xterm-256color", usable_size(columns, rows))
        self._session = Session(student, self, "", terminal)
        self.task = start_task(self._run())

    async def show_in(self, tab: Tab, columns: int, rows: int) -> None:
        """Take the app from any other tab, and show it in this one until either goes."""
        if self.tab:
            self.tab.end("other tab", OTHER_TAB)
        if self._away_timer:
            self._away_timer.cancel()
        self.tab = tab
        self.page_id = tab.page_id
        self._set_connected(True)
        try:
            self._session.resize(columns, rows)
            if self._has_output:
                await tab.send(SET_UP)
                await self._session.write_input(REDRAW_KEY)
            if self._controls:
                await tab.send(["controls", self._controls])
            await tab.run(self._receive)
        finally:
            if self.tab is tab:
                self.tab = None
                self._set_connected(False)
                self._wait_for_return()

    def log_out(self, message: str, reason: str) -> None:
        """End the app because its login has ended."""
        if self.tab:
            self.tab.end("logged out", message)
        # An app that was started in this very turn of the loop cannot be dismissed before the next.
        asyncio.get_running_loop().call_soon(self._session.terminate, message, reason)

    async def send(self, data: bytes, *, is_error: bool) -> None:
        """Pass output on. Without a tab it is dropped, since the next tab has the screen drawn afresh."""
        self._has_output = True
        if self.tab:
            await self.tab.send(data)

    def show_controls(self, controls: Payload) -> None:
        """Tell the page which controls go with the app's screen."""
        self._controls = controls
        if self.tab:
            start_task(self.tab.send(["controls", controls]))

    async def ping(self) -> bool:
        """Whether a tab shows the app, and answers."""
        return self.tab is not None and await self.tab.ping()

    async def wait_closed(self) -> None:
        """Wait until the tab, if there is one, has closed."""
        if self.tab:
            await self.tab.closed.wait()

    async def _run(self) -> None:
        self.farewell = _farewell(await run_session(self._classroom, self._session))
        if self._away_timer:
            self._away_timer.cancel()
        if self.tab:
            self.tab.end(*self.farewell)

    def _set_connected(self, is_connected: bool) -> None:
        self._session.is_connected = is_connected
        self._classroom.broadcaster.send_counts()

    def _wait_for_return(self) -> None:
        if self.farewell is None:
            message = "The connection was lost for too long, so your session was closed."
            self._away_timer = asyncio.get_running_loop().call_later(
                AWAY_SECONDS, self._session.terminate, message, "the connection was lost"
            )

    async def _receive(self, message: Any) -> None:
        match message:
            case ["stdin", str(text)] if keys := text.encode(errors="ignore"):  # b"" would end the input
                await self._session.write_input(keys)
            case ["resize", {"width": int(columns), "height": int(rows)}] if min(columns, rows) >= 0:
                self._session.resize(columns, rows)
            case ["request", dict(request)]:
                self._session.forward_controls(request)


def _farewell(ending: SessionEnd) -> tuple[Cause, str]:
    if ending.message:
        return "dismissed", ending.message
    if ending.status:
        return "fault", "The app has ended with an error."
    return "quit", "You have left the app."
