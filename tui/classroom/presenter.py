"""`eigenlab present`: the teacher's own app, whose state goes to the class server."""

import asyncio
import os
import socket
from pathlib import Path

from engine.errors import InputError
from tui.app.controller import ClassLink, Controller
from tui.app.launch import launch
from tui.classroom.messages import MessageChannel, Payload, first_message, presenter_address
from tui.classroom.settings import offered_name
from tui.core.state import State
from tui.formatting import printable
from tui.lessons.format import state_table
from tui.workspace.request import Request


class _NotOffered(Exception):
    """The name of a file that students cannot open."""


def run(state: Path, request: Request) -> int:
    """Open the app for the class whose server has this state folder, and return the exit status."""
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
        return launch(request, PresenterLink(server, Path(welcome["data"]) if welcome["data"] else None))


class PresenterLink(ClassLink):
    """The teacher's link to the class: their state goes out, and the count of followers comes in."""

    def __init__(self, server: socket.socket, data: Path | None) -> None:
        self._server = server
        self._data = data
        self._channel = MessageChannel()
        self._shared: State | None = None
        self._audience = "Presenting."
        self._warning = ""
        self._server_has_stopped = False

    def opened(self, controller: Controller) -> None:
        """Start to listen to the server."""
        self._controller = controller
        self._task = asyncio.create_task(self._listen())

    def changed(self, controller: Controller) -> None:
        """Share the new state, unless it would give a lesson's answer away."""
        workspace = controller.workspace
        if workspace.hides_result:
            self._shared = None
            self._warning = "Followers get this step when you reveal it."
        elif workspace.state != self._shared:
            self._shared = workspace.state
            self._warning = self._share(workspace.state)
        self._show_banner()

    def _share(self, state: State) -> str:
        """Send the state, or return why it cannot be shared."""

        def for_students(file: str) -> str:
            if name := offered_name(Path(os.path.expanduser(file)), self._data):
                return name
            raise _NotOffered(printable(os.path.basename(file)))

        try:
            self._channel.send(state=state_table(state, for_students))
        except _NotOffered as file:
            return f"Not shared: {file} is outside the files that --data offers."
        except InputError:
            return "Not shared: students cannot use a Python kernel or your standard input."
        return ""

    async def _listen(self) -> None:
        await self._channel.run(self._server, self._receive)
        self._server_has_stopped = True
        self._show_banner()

    def _receive(self, message: Payload) -> None:
        self._audience = f"Presenting: {message['following']} of {message['students']} following."
        self._show_banner()

    def _show_banner(self) -> None:
        if self._server_has_stopped:
            self._controller.set_banner("Not shared: the class server has stopped.")
        else:
            self._controller.set_banner(self._warning or self._audience)
