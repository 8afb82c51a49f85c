"""Opening the app in this terminal."""

import asyncio
import codecs
import os
import signal
import sys
from functools import partial
from typing import TYPE_CHECKING

from engine.errors import InputError
from tui.app.desk import Desk
from tui.app.runner import Runner
from tui.core.params import fields

if TYPE_CHECKING:
    from tui.app.app import Eigenlab, Room
    from tui.cli import Request


def launch(request: "Request", room: "Room | None" = None, fork: bool = False) -> int:
    """Run the app until it is quit, and return the exit status."""
    _check_files(request)
    _claim_terminal()
    # The worker loads and computes while this process loads Textual.
    runner = Runner(request.policy, fork)
    runner.submit(request.state)
    try:
        from tui.app.app import Eigenlab

        desk = Desk(request.state)
        if request.lesson:
            desk.teach(request.lesson, request.step or 0)
        app = Eigenlab(desk, runner, request.policy, request.options.theme, request.options.ascii, room)
        app.work.message = [(" ".join(request.warnings), "orange")] * bool(request.warnings)
        asyncio.run(_run(app))
    finally:
        runner.close()
    return app.return_code or 0


def _check_files(request: "Request") -> None:
    """A missing file is the command's error, not something to find out inside the app."""
    for name, field in fields(type(request.state.params)).items():
        value = getattr(request.state.params, name)
        if field.info.refers_to == "file" and value and value.lower() not in ("-", *field.info.options):
            request.policy.locate(value)


def _claim_terminal() -> None:
    if sys.stdout.isatty() and not os.isatty(0) and os.name == "posix":
        # Standard input held the data, so the keys come from the terminal itself.
        os.dup2(os.open(os.ttyname(sys.stdout.fileno()), os.O_RDWR), 0)
    if not (sys.stdout.isatty() and os.isatty(0)):
        raise InputError("The app needs a terminal. To print or pipe a result, use: eigenlab run LAB")
    if not os.isatty(2):
        os.dup2(1, 2)  # Textual draws on standard error


async def _run(app: "Eigenlab") -> None:
    if sys.platform != "win32":
        from textual.drivers import linux_driver

        # Textual decodes input strictly, so one stray byte, as tmux can send, would end the app.
        vars(linux_driver)["getincrementaldecoder"] = lambda name: partial(
            codecs.getincrementaldecoder(name), "ignore"
        )
        signal.signal(
            signal.SIGHUP, signal.SIG_DFL
        )  # ignored, it would leave the app spinning on a dead terminal
        for signum in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(signum, app.exit)
    await app.run_async()
