"""A command's progress, on standard error."""

import math
import shutil
import sys
import time

from tui.core.context import Context
from tui.core.policy import Policy
from tui.formatting import printable

QUIET_SECONDS = 0.3  # of work, before progress is shown
BAR_WIDTH = 20


class ProgressLine(Context):
    """A context that shows progress in one line, if standard error is a terminal."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self._due = time.monotonic() + QUIET_SECONDS if sys.stderr.isatty() else math.inf
        self._latest = 0.0, "computing"
        self._is_shown = False

    def progress(self, fraction: float, stage: str = "") -> None:
        """Note the progress, and show it if that is due."""
        self._latest = fraction, stage
        self.show()

    def show(self) -> None:
        """Write the latest progress, at most ten times a second."""
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + 0.1
        self._is_shown = True
        fraction, stage = self._latest
        bar = ("#" * round(BAR_WIDTH * fraction)).ljust(BAR_WIDTH, ".")
        line = f"[{bar}] {fraction:4.0%} {printable(stage)}"
        sys.stderr.write(f"\r{line[: shutil.get_terminal_size().columns - 1]}\x1b[K")
        sys.stderr.flush()

    def clear(self) -> None:
        """Erase the line."""
        if self._is_shown:
            self._is_shown = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
