"""The teacher's log: one line for each event, on standard error."""

import contextlib
import sys
import time
import traceback

from engine.phrases import shortened
from tui.classroom.store.database import PASSWORD_PATTERN
from tui.formatting import printable


class Log:
    """Call it with an event to write a dated line."""

    def __init__(self, password: str | None) -> None:
        self._password = password

    def __call__(self, event: str) -> None:
        with contextlib.suppress(OSError):  # the class goes on if the log's reader has gone
            print(time.strftime("%Y-%m-%d %H:%M:%S"), event, file=sys.stderr, flush=True)

    def fault(self, event: str, error: BaseException | None = None) -> None:
        """Log a fault in eigenlab itself, with the traceback that a bug report needs."""
        details = "".join(traceback.format_exception(error)) if error else ""
        lines = [f"fault: {event}", *details.splitlines()]
        self("\n    ".join(self._without_passwords(line) for line in lines))

    def quoted(self, text: str, most: int = 40) -> str:
        """Quote and shorten a student's text. Passwords are masked, since people type them as their name."""
        return '"' + shortened(self._without_passwords(text), most).replace('"', "'") + '"'

    def _without_passwords(self, text: str) -> str:
        text = printable(text.replace(self._password, "***") if self._password else text)
        return PASSWORD_PATTERN.sub("***", text)
