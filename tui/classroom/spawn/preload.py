"""Import modules and fill caches before the first fork, so that all students share the time and memory."""

import asyncio
import contextlib
import importlib
import os
import pkgutil
import signal
import termios
import threading
from collections.abc import Iterator

import engine
import graphs
import tui
from tui import labs, lessons
from tui.app.app import Eigenlab
from tui.app.controller import ClassLink, Controller
from tui.app.launch import launch
from tui.charts.terminal import TerminalStyle, draw
from tui.classroom.student.main import set_standard_streams
from tui.classroom.tasks import start_task
from tui.core.context import Context
from tui.core.policy import Policy
from tui.export.report.page import report_html
from tui.lessons.attempt import start_attempt
from tui.lessons.history import EVENTS, Answer, Notice, QuestionVersion, Shown
from tui.workspace.request import Request
from tui.workspace.scene import Scene, result_and_scene

# The labs import these libraries on first use.
_LAZY_LIBRARIES = (
    "approx_chol",
    "bs4.dammit",
    "networkx",
    "platformdirs",
    "python_calamine",
    "scipy.cluster.hierarchy",
    "scipy.io",
    "scipy.linalg",
    "scipy.sparse.csgraph",
    "scipy.sparse.linalg",
    "scipy.spatial",
)
_SERVER_MODULES = (
    "tui.classroom.serve",
    "tui.classroom.server",
    "tui.classroom.ssh",
    "tui.classroom.web",
    "tui.__main__",
)
# These keys step a value, move the cursor, select, show a table, edit a value, switch lab, explain and quit.
_WARM_UP_KEYS = b"\x1b[C", b"\x1b[D", b".", b"\x1b[B", b"t", b"t", b"\r", b"\r", b"2", b"?", b"q"


def default_request(policy: Policy) -> Request:
    """Return the request for a student who gives no command: the first lab with its default parameters."""
    first_lab = next(iter(labs.LABS))
    return Request(labs.default_state(first_lab), policy)


def warm_up(request: Request) -> Scene:
    """Import every module that students use, run each lab and the app once, and return `request`'s scene.

    A scene holds the charts and text on screen. Students who log in reuse this scene and do not compute it.
    """
    for name in _LAZY_LIBRARIES:
        importlib.import_module(name)
    for package in (engine, graphs, tui):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.startswith(_SERVER_MODULES):
                importlib.import_module(module.name)
    context = Context(request.policy)
    states = [labs.default_state(name) for name in labs.LABS]
    for state in states:
        draw(result_and_scene(state, context, companion=True)[1].all_panels, 120, 28, TerminalStyle())
    report_html(states[0], context)
    # Regular expressions and pydantic's schemas are compiled on first use, at each student's first question.
    first_lesson = lessons.open_lesson(next(iter(lessons.shipped())), request.policy)
    start_attempt(first_lesson, None, request.policy)
    EVENTS.validate_python([])
    for model in (QuestionVersion, Shown, Answer, Notice):
        model.model_rebuild()
    # Textual imports, parses and caches much on first use.
    Eigenlab.stylesheets = {}
    with _hidden_terminal((36, 120)) as terminal:
        launch(request, _KeyPlayer(terminal), fork=True)
    return result_and_scene(request.state, context, companion=True)[1].with_labels()


class _KeyPlayer(ClassLink):
    """Type the warm-up keys into the file descriptor `terminal`, waiting for the worker before each key."""

    def __init__(self, terminal: int) -> None:
        self._terminal = terminal

    def on_start(self, controller: Controller) -> None:
        start_task(self._play(controller))

    async def _play(self, controller: Controller) -> None:
        for key in _WARM_UP_KEYS:
            await asyncio.sleep(0.1)
            while controller.busy:
                await asyncio.sleep(0.01)
            os.write(self._terminal, key)


@contextlib.contextmanager
def _hidden_terminal(size: tuple[int, int]) -> Iterator[int]:
    """Redirect the standard streams to a pseudo-terminal of `size` (rows, columns), discarding its output.

    Yield the file descriptor to which keys can be written. On exit, wait for every other thread to end.
    """
    master, terminal = os.openpty()
    termios.tcsetwinsize(terminal, size)
    original_streams = [os.dup(number) for number in range(3)]

    def discard_output() -> None:
        with contextlib.suppress(OSError):
            while os.read(master, 65536):
                pass

    threading.Thread(target=discard_output, daemon=True).start()
    set_standard_streams([terminal] * 3)
    try:
        yield master
    finally:
        set_standard_streams(original_streams)
        for file in (terminal, *original_streams):
            os.close(file)
    for thread in threading.enumerate():  # a fork is safe only from a single thread
        if thread is not threading.current_thread():
            thread.join()
    os.close(master)
    for signum in (signal.SIGTSTP, signal.SIGCONT):  # Textual leaves its handlers behind
        signal.signal(signum, signal.SIG_DFL)
