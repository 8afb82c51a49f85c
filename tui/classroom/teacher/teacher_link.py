"""Run `eigenlab present`: connect the teacher's app to the class server, and share its screen and polls."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable
from pathlib import Path

from engine.errors import InputError
from tui.app import keys
from tui.app.class_page import ClassPage, PageKey, page_key
from tui.app.controller import ClassAction, ClassLink, Controller, OpenDialog, Status
from tui.app.launch import launch
from tui.classroom.ipc import MessageChannel, Payload, encode_message, presenter_address, read_first_message
from tui.classroom.messages import Overview, PollReport, Presentation, pack_result
from tui.classroom.settings import student_policy, student_visible_name
from tui.classroom.tasks import start_task
from tui.classroom.teacher import private_page
from tui.classroom.teacher.poll_manager import PollManager
from tui.classroom.teacher.private_page import PrivatePage
from tui.core.policy import Policy
from tui.core.state import State
from tui.formatting import printable
from tui.lessons.state_tables import state_from_table, state_to_table
from tui.worker.client import WorkerClient
from tui.worker.messages import Job, WorkerMessage
from tui.workspace.open_lesson import Caption, build_caption
from tui.workspace.request import Request
from tui.workspace.scene import file_versions

MAX_REPORT_BYTES = 2**30  # a poll report holds every student's answer, which may be long
SERVER_STOPPED = "the class server has stopped."
NOT_SHARED = Caption(
    "Watch the projector",
    text="The teacher is using a file or code that students cannot open.",
    replaces_result=True,
)


class _FileNotShared(Exception):
    """Raised with the name of a file that students cannot open."""


def run(state_folder: Path, request: Request, *, private: bool = False) -> int:
    """Connect to the class server that uses `state_folder`, run the app, and return its exit status.

    With `private`, the app shows only the list of students, and does not present. Raise InputError if no
    server is running, or if someone else is already presenting.
    """
    with socket.socket(socket.AF_UNIX) as server:
        try:
            with presenter_address(state_folder) as address:
                server.connect(address)
            server.sendall(encode_message({"role": "watcher" if private else "presenter"}))
            welcome = read_first_message(server)
        except PermissionError:
            raise InputError(
                f"{state_folder} is another user's. Present as the user who runs the server."
            ) from None
        except (OSError, ValueError):
            raise InputError(
                f"No class server is running with the state folder {state_folder}. "
                "Start `eigenlab serve`, and give both commands the same --state."
            ) from None
        if welcome["taken"]:
            raise InputError(
                "Someone is already presenting to this class. Quit that app first, "
                "or for the list of students alone, add --private."
            )
        return launch(request, (PrivatePageLink if private else PresenterLink)(server, welcome))


class _TeacherLink(ClassLink):
    """Connect a teacher's app to the server, and show the private page (the list of students) on request.

    `welcome` is the server's first message.
    """

    is_teacher = True
    frame_seconds = 1 / 15

    def __init__(self, server: socket.socket, welcome: Payload) -> None:
        self._server = server
        self._welcome = welcome
        self._data_folder = Path(welcome["data"]) if welcome["data"] else None
        self._channel = MessageChannel(MAX_REPORT_BYTES)
        self._server_has_stopped = False
        self._class_list: PrivatePage | None = None
        self._private_page: ClassPage | None = None

    def on_start(self, controller: Controller) -> None:
        """Start listening for the server's messages."""
        self._controller = controller
        start_task(self._listen())

    async def _listen(self) -> None:
        self._receive(self._welcome)
        await self._channel.run(self._server, self._receive)
        self._server_has_stopped = True
        self._on_server_stopped()

    def _receive(self, message: Payload) -> None:
        if "overview" in message and self._class_list is not None:
            self._class_list.receive_overview(Overview.model_validate(message["overview"]))
            self._private_page = self._class_list.render()
            self._controller.redraw()

    def _on_server_stopped(self) -> None:
        self._private_page = ClassPage(
            private_page.TITLE, paragraphs=[(SERVER_STOPPED.capitalize(), "$error")]
        )
        self._controller.redraw()

    def _open_private_page(self, leave: PageKey) -> None:
        """Show the list of students, with `leave` as the key that closes the page."""
        self._class_list = PrivatePage(
            self._data_folder,
            lambda homework: self._channel.send(watch=homework.model_dump(mode="json")),
            leave,
        )
        self._private_page = self._class_list.render()


class PrivatePageLink(_TeacherLink):
    """Show the private page and nothing else, for `eigenlab present --private` on a second terminal."""

    def on_start(self, controller: Controller) -> None:
        """Start listening to the server, and open the private page."""
        super().on_start(controller)
        self._open_private_page(
            page_key("escape", "esc", "leave", lambda: signal.raise_signal(signal.SIGTERM))
        )

    @property
    def page(self) -> ClassPage | None:
        """Return the private page."""
        return self._private_page


class PresenterLink(_TeacherLink):
    """Send the teacher's screen and polls to the server, and receive the follower count and responses."""

    def __init__(self, server: socket.socket, welcome: Payload) -> None:
        super().__init__(server, welcome)
        self._state_folder = Path(welcome["state"])
        self._follower_status = "Presenting."
        self._warning = ""

    def on_start(self, controller: Controller) -> None:
        """Set up polls and result sharing, and start listening for the server's messages."""
        # Textual starts tasks eagerly on Python 3.12 and later, so the listener needs these at once.
        self._polls = PollManager(controller, self._channel, self._data_folder)
        self._sharer = ResultSharer(
            student_policy(self._data_folder, self._welcome.get("max_seconds"), state=self._state_folder),
            lambda presentation: self._channel.send(presentation=presentation.model_dump(mode="json")),
        )
        super().on_start(controller)

    def on_close(self) -> None:
        """Stop the computations for a poll and for the followers."""
        self._polls.end()
        self._sharer.close()

    def before_screen_update(self, dialog: OpenDialog | None) -> None:
        """Share the screen with the class, if it has changed."""
        self._sharer.share(self._build_presentation())

    @property
    def page(self) -> ClassPage | None:
        """Return the private page or the poll's page, or None if neither is shown."""
        return self._private_page or self._polls.page

    @property
    def status(self) -> Status:
        """Return the status line: a running poll, or why the screen is not shared, or the follower count."""
        if self._server_has_stopped:
            return Status(f"Not shared: {SERVER_STOPPED}", "warning")
        return Status(self._polls.reminder or self._warning or self._follower_status, "warning")

    @property
    def hints(self) -> tuple[keys.Hint, ...]:
        """Return the footer's hints for the keys that start a poll and that open the private page."""
        return (*self._polls.hints, keys.PRIVATE_PAGE_HINT)

    def run_class_action(self, action: ClassAction) -> None:
        """Handle a class key: ask a question, hand out samples, or open the private page."""
        if self._server_has_stopped:
            raise InputError(SERVER_STOPPED.capitalize())
        if action == "poll":
            self._polls.ask_question()
        elif action == "samples":
            self._polls.hand_out_samples()
        elif action == "private_page":
            self._confirm_private_page()
        else:
            super().run_class_action(action)

    def _confirm_private_page(self) -> None:
        """Ask before opening the private page, since one stray key must not put names on a projector."""
        leave = page_key("escape", "esc", "back", self._close_private_page)
        warning = "This page shows students' names. Is your screen off the projector?"
        advice = "To keep it open on a second terminal, run: eigenlab present --private"
        self._private_page = ClassPage(
            private_page.TITLE,
            paragraphs=[(warning, "bold"), (advice, "")],
            keys=[page_key("y", "y", "show the names", lambda: self._open_private_page(leave)), leave],
        )

    def _close_private_page(self) -> None:
        self._class_list = self._private_page = None
        self._channel.send(watch=None)

    def _build_presentation(self) -> Presentation:
        """Return what followers should show, and update the warning about anything that is not shared.

        The state is left out while a lesson's step hides its result for a prediction.
        """
        workspace = self._controller.workspace
        state = None
        if workspace.hides_result:
            self._warning = "Followers get this step's result when you reveal it."
        else:
            state, self._warning = self._state_for_students(workspace.state)
        caption = NOT_SHARED if state is None else None
        if workspace.lesson is not None:
            replaces_result = state is None or not workspace.shows_result
            caption = build_caption(workspace.lesson, workspace.lesson_scene, replaces_result=replaces_result)
        is_asking = workspace.shows_result and (workspace.hides_sentence or self._polls.is_asking)
        return Presentation(state=state, caption=caption, is_asking=is_asking)

    def _state_for_students(self, state: State) -> tuple[Payload | None, str]:
        """Return (the state as JSON with students' file names, ""), or (None, why it cannot be shared)."""

        def student_file_name(file: str) -> str:
            if name := student_visible_name(
                Path(os.path.expanduser(file)), self._data_folder, state=self._state_folder
            ):
                return name
            raise _FileNotShared(printable(os.path.basename(file)))

        try:
            return state_to_table(state, student_file_name), ""
        except _FileNotShared as file:
            return None, f"Not shared: {file} is outside the files that --data offers."
        except InputError:
            return None, "Not shared: students cannot use a Python kernel or your standard input."

    def _receive(self, message: Payload) -> None:
        super()._receive(message)
        if "students" in message:
            self._follower_status = f"Presenting: {message['following']} of {message['students']} following."
        if message.get("report"):
            self._polls.receive_report(PollReport.model_validate(message["report"]))
        self._controller.redraw()

    def _on_server_stopped(self) -> None:
        self._close_private_page()
        self._polls.end()
        self._controller.redraw()


RESULT_WAIT_SECONDS = (
    0.15  # how long a new state waits for its result, so that followers redraw once for both
)


class ResultSharer:
    """Compute the teacher's state once for the whole class, and `send` the result with each presentation.

    The result comes from a second worker, which runs under a student's `policy`. So it holds only what a
    student could compute: none of the teacher's paths, and nothing past the class's limits. It always
    includes the second (companion) chart, since a follower's window may be wider than the teacher's.
    """

    def __init__(self, policy: Policy, send: Callable[[Presentation], None]) -> None:
        self._policy = policy
        self._send = send
        self._worker = WorkerClient(policy)
        self._worker.attach(self._on_worker_message)
        self._presentation = Presentation()
        self._state: State | None = None
        self._job: Job | None = None
        self._result: str | None = None
        self._is_too_long = False
        self._last_sent: Presentation | None = None
        self._wait_timer: asyncio.TimerHandle | None = None

    def share(self, presentation: Presentation) -> None:
        """Send the presentation if it has changed, and recompute the result if its state or a file has
        changed.
        """
        if presentation.state != self._presentation.state:
            self._state = state_from_table(presentation.state) if presentation.state else None
        self._presentation = presentation
        if self._state is None:
            self._job = self._result = None
            if self._worker.busy:
                self._worker.cancel()
            self._flush()
            return
        versions = file_versions(self._state, self._policy)
        if self._job is None or (self._job.state, self._job.file_versions) != (self._state, versions):
            self._job = self._worker.submit(self._state, file_versions=versions, companion=True)
            self._result = None
            self._is_too_long = False
            self._wait_timer = self._wait_timer or asyncio.get_running_loop().call_later(
                RESULT_WAIT_SECONDS, self._flush
            )
        elif self._wait_timer is None:
            self._flush()

    def close(self) -> None:
        """Kill the worker."""
        self._worker.close()

    def _on_worker_message(self, job: Job, message: WorkerMessage) -> None:
        if job is self._job and (message.scene is not None or message.failure is not None):
            self._result = pack_result(job.file_versions, message)
            self._is_too_long = self._result is None
            self._flush()

    def _flush(self) -> None:
        """Stop waiting for the result, and send the presentation as it stands, unless it was sent already."""
        if self._wait_timer is not None:
            self._wait_timer.cancel()
            self._wait_timer = None
        shares_result = self._job is not None and not self._is_too_long
        message = self._presentation.model_copy(
            update={"shares_result": shares_result, "result": self._result}
        )
        if message != self._last_sent:
            self._last_sent = message
            self._send(message)
