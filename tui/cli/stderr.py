"""Write a command's progress bar and notes to standard error."""

import math
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from tui.core.context import Context
from tui.core.policy import Policy
from tui.formatting import printable

T = TypeVar("T")

DELAY_SECONDS = 0.3  # of work, before progress is shown
BAR_WIDTH = 20


class ProgressLine(Context):
    """Show a lab's progress as a one-line bar, if standard error is a terminal."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self._next_update = time.monotonic() + DELAY_SECONDS if sys.stderr.isatty() else math.inf
        self._latest = 0.0, "computing"
        self._is_shown = False

    def progress(self, fraction: float, stage: str = "") -> None:
        """Record the `fraction` done, from 0 to 1, and the name of the `stage`, and call `show`."""
        self._latest = fraction, stage
        self.show()

    def show(self) -> None:
        """Redraw the progress bar, at most ten times a second."""
        if time.monotonic() < self._next_update:
            return
        self._next_update = time.monotonic() + 0.1
        self._is_shown = True
        fraction, stage = self._latest
        bar = ("#" * round(BAR_WIDTH * fraction)).ljust(BAR_WIDTH, ".")
        line = f"[{bar}] {fraction:4.0%} {printable(stage)}"
        sys.stderr.write(f"\r{line[: shutil.get_terminal_size().columns - 1]}\x1b[K")
        sys.stderr.flush()

    def clear(self) -> None:
        """Erase the progress bar."""
        if self._is_shown:
            self._is_shown = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def with_progress(work: Callable[[Context], T], policy: Policy) -> T:
    """Call `work` with a Context that shows its progress, and return its result. Ctrl+C exits at once."""
    progress = ProgressLine(policy)
    try:
        return _run_interruptibly(lambda: work(progress), progress)
    finally:
        progress.clear()


def _run_interruptibly(work: Callable[[], T], progress: ProgressLine) -> T:
    """Run `work` on a thread, since Ctrl+C cannot interrupt a long call into compiled code."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        while not outcome.done():
            progress.show()
            wait([outcome], timeout=0.1)
    except KeyboardInterrupt:
        progress.clear()
        os._exit(130)  # an orderly exit would wait for the solver's threads
    return outcome.result()


def print_notes(*notes: str) -> None:
    """Print each note on its own line of standard error, after the program's name."""
    for note in notes:
        print(f"eigenlab: {printable(note)}", file=sys.stderr)
