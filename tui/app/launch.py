"""Start the app in the current terminal."""

import asyncio
import gc
import os
import signal
import sys
import threading
from functools import partial
from typing import TYPE_CHECKING, Any

from engine.errors import InputError
from tui.app.controller import ClassLink, Controller
from tui.core.params import fields
from tui.worker.client import WorkerClient
from tui.workspace.request import Request
from tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from textual.app import App

# Python's default of 700 new objects would start several collections at every key. The older generations are
# collected sooner than by default, so that closed dialogs do not pile up in them.
GC_THRESHOLDS = (10_000, 3, 3)


def launch(request: Request, link: ClassLink | None = None, fork: bool = False) -> int:
    """Run the app until the user quits, and return the exit status.

    `link` connects the app to a classroom. With `fork`, as on a class server, even a replacement worker is
    forked from this process, instead of starting a new interpreter.
    """
    _check_files(request)
    workspace = Workspace(request)  # this may read data from standard input, so it comes first
    _attach_terminal()
    worker = WorkerClient(request.policy, fork, fork_first=fork or _can_fork())
    if not fork:  # compute while Textual loads; a class server has loaded it already
        worker.submit(request.state)
    try:
        return asyncio.run(_run(request, Controller(request, workspace, worker, link or ClassLink())))
    finally:
        worker.close()


def _check_files(request: Request) -> None:
    """Raise InputError if a parameter names a missing file, so that the command fails before the app
    opens.
    """
    for name, field in fields(type(request.state.params)).items():
        value = getattr(request.state.params, name)
        if field.names_file(value) and value.lower() not in ("-", *field.info.options):
            request.policy.locate(value)


def _attach_terminal() -> None:
    """Point standard input and standard error at the terminal. Raise InputError if there is no terminal."""
    if sys.stdout.isatty() and not os.isatty(0) and os.name == "posix":
        # Standard input held the data, so the keys come from the terminal itself.
        os.dup2(os.open(os.ttyname(sys.stdout.fileno()), os.O_RDWR), 0)
    if not (sys.stdout.isatty() and os.isatty(0)):
        raise InputError("The app needs a terminal. To print or pipe a result, use: eigenlab run LAB")
    if not os.isatty(2):
        os.dup2(1, 2)  # Textual draws on standard error


def _can_fork() -> bool:
    """Return whether this process can safely fork. A forked worker need not repeat the imports."""
    # Arrow starts threads of its own, which Python does not count.
    return sys.platform == "linux" and threading.active_count() == 1 and "pyarrow" not in sys.modules


async def _run(request: Request, controller: Controller) -> int:
    gc.disable()  # importing makes many objects, and hardly any garbage
    from tui.app.app import Eigenlab

    app = Eigenlab(controller, request.theme, request.ascii)
    prepare_process(app)
    await app.run_async()
    return app.return_code or 0


def prepare_process(app: "App[None]") -> None:
    """Set up signals, input decoding, crash reports and the garbage collector. Needs a running event loop."""
    from tui.app.textual_internals import ignore_undecodable_input

    ignore_undecodable_input()
    asyncio.get_running_loop().set_exception_handler(partial(_forward_exception, app))
    if sys.platform != "win32":
        # If a hang-up were ignored, the app would be left spinning on a dead terminal.
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        for signum in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(signum, app.exit)
    gc.freeze()  # one pass over the imported modules would take longer than a chart
    gc.set_threshold(*GC_THRESHOLDS)
    gc.enable()


def _forward_exception(
    app: "App[None]", loop: asyncio.AbstractEventLoop, error_context: dict[str, Any]
) -> None:
    """Re-raise an exception from an asyncio task or callback inside the app, which exits and reports it."""

    def fail() -> None:
        raise error_context["exception"]

    if isinstance(error_context.get("exception"), Exception):
        app.call_later(fail)
