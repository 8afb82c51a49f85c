"""Doing once, before any fork, what every student would otherwise do in memory of their own."""

import asyncio
import contextlib
import importlib
import os
import pkgutil
import signal
import termios
import threading

import engine
import graphs
import tui
from tui import cli, labs
from tui.app.app import Eigenlab, Room
from tui.app.launch import launch
from tui.charts.canvas import TerminalStyle
from tui.charts.terminal import draw
from tui.classroom.student import take_streams
from tui.core.context import Context
from tui.core.policy import Policy
from tui.core.state import State
from tui.export.report import as_html
from tui.workspace.scene import staged

# What the labs import only when they need it.
_LIBRARIES = (
    "approx_chol",
    "networkx",
    "platformdirs",
    "python_calamine",
    "scipy.io",
    "scipy.linalg",
    "scipy.sparse.csgraph",
    "scipy.sparse.linalg",
)
_KEYS = b"\x1b[C", b"\x1b[D", b".", b"\x1b[C", b"?"


def load(policy: Policy) -> cli.Request:
    """Returns what the app opens with."""
    for name in _LIBRARIES:
        importlib.import_module(name)
    for package in (engine, graphs, tui):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.startswith(("tui.classroom", "tui.__main__")):
                importlib.import_module(module.name)
    context = Context(policy)
    states = [State(name, labs.load(name).params.parse({})) for name in labs.LABS]
    for state in states:
        draw(staged(state, context)[1].picture.panels, 90, 28, TerminalStyle())
    as_html(states[0], context)
    opening = cli.request_of([], policy, headless=False)
    _rehearse(opening)
    return opening


def _rehearse(opening: cli.Request) -> None:
    """Run the app on a terminal that nobody sees. Textual imports, parses and caches much on first use."""
    master, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (36, 120))
    usual = [os.dup(number) for number in range(3)]
    tasks = []

    async def play(app: Eigenlab) -> None:
        for key in _KEYS:
            await asyncio.sleep(0.05)
            while app.work.busy:
                await asyncio.sleep(0.01)
            os.write(master, key)
        await asyncio.sleep(0.1)
        app.exit()

    def discard_output() -> None:
        with contextlib.suppress(OSError):
            while os.read(master, 65536):
                pass

    threading.Thread(target=discard_output, daemon=True).start()
    take_streams([terminal] * 3)
    try:
        room = Room(opened=lambda app: tasks.append(asyncio.create_task(play(app))))
        launch(opening, room, fork=True)
    finally:
        take_streams(usual)
        for file in (terminal, *usual):
            os.close(file)
    for thread in threading.enumerate():  # a fork is safe only from a single thread
        if thread is not threading.current_thread():
            thread.join()
    os.close(master)
    for signum in (signal.SIGTSTP, signal.SIGCONT):  # Textual leaves its handlers behind
        signal.signal(signum, signal.SIG_DFL)
