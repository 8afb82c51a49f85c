"""`eigenlab present`: the teacher's own app, whose state and polls go to the class server."""

import os
import signal
import socket
from pathlib import Path

from engine.errors import InputError
from tui.app import keys
from tui.app.class_page import ClassPage, PageKey, page_key
from tui.app.controller import ClassAction, ClassLink, Controller, OpenDialog, Status
from tui.app.launch import launch
from tui.classroom.ipc import MessageChannel, Payload, encode_message, presenter_address, read_first_message
from tui.classroom.messages import Overview, PollReport, Presentation
from tui.classroom.settings import student_policy, student_visible_name
from tui.classroom.tasks import start_task
from tui.classroom.teacher import private_page
from tui.classroom.teacher.polls import PresenterPolls
from tui.classroom.teacher.private_page import PrivatePage
from tui.classroom.teacher.sharing import ResultSharer
from tui.core.state import State
from tui.formatting import printable
from tui.lessons.state_tables import state_to_table
from tui.workspace.caption import Caption, caption_of
from tui.workspace.request import Request

LONGEST_REPORT = 2**30  # bytes: one holds every student's answer, which may be long
SERVER_STOPPED = "the class server has stopped."
NOT_SHARED = Caption(
    "Watch the projector",
    text="The teacher is using a file or code that students cannot open.",
    replaces_result=True,
)


class _NotOffered(Exception):
    """The name of a file that students cannot open."""


def run(state: Path, request: Request, *, private: bool = False) -> int:
    """Open the app for the class whose server has this state folder, and return the exit status.

    A `private` one shows only the private page, and leaves the presenting to another.
    """
    with socket.socket(socket.AF_UNIX) as server:
        try:
            with presenter_address(state) as address:
                server.connect(address)
            server.sendall(encode_message({"role": "watcher" if private else "presenter"}))
            welcome = read_first_message(server)
        except PermissionError:
            raise InputError(f"{state} is another user's. Present as the user who runs the server.") from None
        except (OSError, ValueError):
            raise InputError(
                f"No class server is running with the state folder {state}. "
                "Start `eigenlab serve`, and give both commands the same --state."
            ) from None
        if welcome["taken"]:
            raise InputError(
                "Someone is already presenting to this class. Quit that app first, "
                "or for the list of students alone, add --private."
            )
        return launch(request, (WatcherLink if private else PresenterLink)(server, welcome))


class _TeacherLink(ClassLink):
    """A link to the server over the teacher's socket, which can show the private page."""

    is_teacher = True
    frame_seconds = 1 / 15

    def __init__(self, server: socket.socket, welcome: Payload) -> None:
        self._server = server
        self._welcome = welcome
        self._data = Path(welcome["data"]) if welcome["data"] else None
        self._channel = MessageChannel(LONGEST_REPORT)
        self._server_has_stopped = False
        self._private: PrivatePage | None = None
        self._private_page: ClassPage | None = None

    def opened(self, controller: Controller) -> None:
        """Start to listen to the server."""
        self._controller = controller
        start_task(self._listen())

    async def _listen(self) -> None:
        self._receive(self._welcome)
        await self._channel.run(self._server, self._receive)
        self._server_has_stopped = True
        self._server_stopped()

    def _receive(self, message: Payload) -> None:
        if "overview" in message and self._private is not None:
            self._private.accept(Overview.model_validate(message["overview"]))
            self._private_page = self._private.page()
            self._controller.redraw()

    def _server_stopped(self) -> None:
        self._private_page = ClassPage(private_page.TITLE, words=[(SERVER_STOPPED.capitalize(), "$error")])
        self._controller.redraw()

    def _open_private_page(self, leave: PageKey) -> None:
        self._private = PrivatePage(
            self._data, lambda homework: self._channel.send(watch=homework.model_dump(mode="json")), leave
        )
        self._private_page = self._private.page()


class WatcherLink(_TeacherLink):
    """The link of a second terminal, which shows the private page and nothing else."""

    def opened(self, controller: Controller) -> None:
        """Ask for the class."""
        super().opened(controller)
        self._open_private_page(
            page_key("escape", "esc", "leave", lambda: signal.raise_signal(signal.SIGTERM))
        )

    @property
    def page(self) -> ClassPage | None:
        """The private page."""
        return self._private_page


class PresenterLink(_TeacherLink):
    """The presenter's link: their state and polls go out, and the followers and responses come in."""

    def __init__(self, server: socket.socket, welcome: Payload) -> None:
        super().__init__(server, welcome)
        self._state_folder = Path(welcome["state"])
        self._audience = "Presenting."
        self._warning = ""

    def opened(self, controller: Controller) -> None:
        """Start to listen to the server."""
        # Textual starts tasks eagerly on Python 3.12 and later, so the listener needs this at once.
        self._polls = PresenterPolls(controller, self._channel, self._data)
        self._sharer = ResultSharer(
            student_policy(self._data, self._welcome.get("max_seconds"), state=self._state_folder),
            lambda presentation: self._channel.send(presentation=presentation.model_dump(mode="json")),
        )
        super().opened(controller)

    def closed(self) -> None:
        """Stop the computations for a poll and for the followers."""
        self._polls.end()
        self._sharer.close()

    def before_drawing(self, dialog: OpenDialog | None) -> None:
        """Share the screen with the class, if it has changed."""
        self._sharer.share(self._presentation())

    @property
    def page(self) -> ClassPage | None:
        """The private page or a poll's, if one is open."""
        return self._private_page or self._polls.page

    @property
    def status(self) -> Status:
        """A poll that has not ended, or why the screen is not shared, or else how many follow."""
        if self._server_has_stopped:
            return Status(f"Not shared: {SERVER_STOPPED}", "warning")
        return Status(self._polls.reminder or self._warning or self._audience, "warning")

    @property
    def hints(self) -> tuple[keys.Hint, ...]:
        """The keys that start a poll from here, and the private page's."""
        return (*self._polls.hints, keys.PRIVATE_PAGE_HINT)

    def act(self, action: ClassAction) -> None:
        """Ask the class, hand out samples, or offer the private page."""
        if self._server_has_stopped:
            raise InputError(SERVER_STOPPED.capitalize())
        if action == "poll":
            self._polls.ask_question()
        elif action == "samples":
            self._polls.hand_out_samples()
        elif action == "private_page":
            self._offer_private_page()
        else:
            super().act(action)

    def _offer_private_page(self) -> None:
        """Ask first, since one stray key must not put names on a projector."""
        leave = page_key("escape", "esc", "back", self._close_private_page)
        warning = "This page shows students' names. Is your screen off the projector?"
        advice = "To keep it open on a second terminal, run: eigenlab present --private"
        self._private_page = ClassPage(
            private_page.TITLE,
            words=[(warning, "bold"), (advice, "")],
            keys=[page_key("y", "y", "show the names", lambda: self._open_private_page(leave)), leave],
        )

    def _close_private_page(self) -> None:
        self._private = self._private_page = None
        self._channel.send(watch=None)

    def _presentation(self) -> Presentation:
        """Describe the screen for followers, without a prediction's result, and update the warning."""
        workspace = self._controller.workspace
        state = None
        if workspace.hides_result:
            self._warning = "Followers get this step's result when you reveal it."
        else:
            state, self._warning = self._state_for_students(workspace.state)
        caption = NOT_SHARED if state is None else None
        if workspace.lesson is not None:
            replaces_result = state is None or not workspace.shows_result
            caption = caption_of(workspace.lesson, workspace.lesson_scene, replaces_result=replaces_result)
        is_asking = workspace.shows_result and (workspace.hides_sentence or self._polls.is_asking)
        return Presentation(state=state, caption=caption, is_asking=is_asking)

    def _state_for_students(self, state: State) -> tuple[Payload | None, str]:
        """Return the state with its files as students name them, or else None and the reason."""

        def for_students(file: str) -> str:
            if name := student_visible_name(
                Path(os.path.expanduser(file)), self._data, state=self._state_folder
            ):
                return name
            raise _NotOffered(printable(os.path.basename(file)))

        try:
            return state_to_table(state, for_students), ""
        except _NotOffered as file:
            return None, f"Not shared: {file} is outside the files that --data offers."
        except InputError:
            return None, "Not shared: students cannot use a Python kernel or your standard input."

    def _receive(self, message: Payload) -> None:
        super()._receive(message)
        if "students" in message:
            self._audience = f"Presenting: {message['following']} of {message['students']} following."
        if message.get("report"):
            self._polls.accept_report(PollReport.model_validate(message["report"]))
        self._controller.redraw()

    def _server_stopped(self) -> None:
        self._close_private_page()
        self._polls.end()
        self._controller.redraw()
