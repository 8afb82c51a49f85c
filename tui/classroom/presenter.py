"""`eigenlab present`: the teacher's own app, whose state goes to the class server."""

import asyncio
import os
import socket
from collections.abc import Sequence
from pathlib import Path

from engine.errors import InputError
from tui.app.app import Eigenlab, Room
from tui.app.launch import launch
from tui.classroom.link import Link, Message, first_message, presenter_address
from tui.classroom.rules import offered_name
from tui.cli import request_of
from tui.core.policy import Policy
from tui.core.state import State
from tui.formatting import printable
from tui.lessons.format import state_table


class _NotOffered(Exception):
    """The name of a file that students cannot open."""


def run(state: Path, words: Sequence[str]) -> int:
    request = request_of(words, Policy(), headless=False)
    with socket.socket(socket.AF_UNIX) as server:
        try:
            with presenter_address(state) as address:
                server.connect(address)
            welcome = first_message(server)
        except PermissionError:
            raise InputError(f"{state} is another user's. Present as the user who runs the server.") from None
        except (OSError, ValueError):
            raise InputError(
                f"No class server is running with the state folder {state}. "
                "Start `eigenlab serve`, and give both commands the same --state."
            ) from None
        if welcome["taken"]:
            raise InputError("Someone is already presenting to this class. Quit that app first.")
        presenter = Presenter(server, welcome["data"] and Path(welcome["data"]))
        return launch(request, Room(opened=presenter.opened, changed=presenter.changed))


class Presenter:
    def __init__(self, server: socket.socket, data: Path | None) -> None:
        self._server, self._data, self._link = server, data, Link()
        self._state: State | None = None
        self._audience, self._warning, self._gone = "Presenting.", "", False

    def opened(self, app: Eigenlab) -> None:
        self._app = app
        self._task = asyncio.create_task(self._listen())
        self.changed(app)

    def changed(self, app: Eigenlab) -> None:
        if app.desk.asking:  # the chart would give the answer away
            self._state, self._warning = None, "Followers get this step when you reveal it."
        elif app.desk.state != self._state:
            self._state = app.desk.state
            self._warning = self._share(self._state)
        self._announce()

    def _share(self, state: State) -> str:
        """Send the state, or say why not."""

        def for_students(file: str) -> str:
            if name := offered_name(Path(os.path.expanduser(file)), self._data):
                return name
            raise _NotOffered(printable(os.path.basename(file)))

        try:
            self._link.send(state=state_table(state, for_students))
        except _NotOffered as file:
            return f"Not shared: {file} is outside the files that --data offers."
        except InputError:
            return "Not shared: students cannot use a Python kernel or your standard input."
        return ""

    async def _listen(self) -> None:
        await self._link.run(self._server, self._heard)
        self._gone = True
        self._announce()

    def _heard(self, message: Message) -> None:
        self._audience = f"Presenting: {message['following']} of {message['students']} following."
        self._announce()

    def _announce(self) -> None:
        gone = "Not shared: the class server has stopped." * self._gone
        if (banner := gone or self._warning or self._audience) != self._app.banner:
            self._app.banner = banner
            self._app.repaint()
