"""Write the teacher's log to standard error, with one line for each event."""

import contextlib
import sys
import time
import traceback

from engine.phrases import shortened
from tui.classroom.store.database import PASSWORD_PATTERN
from tui.formatting import printable


class Log:
    """Write timestamped log lines. The class `password` and issued passwords are masked in quoted text."""

    def __init__(self, password: str | None) -> None:
        self._password = password

    def __call__(self, event: str) -> None:
        """Write one line that describes the event."""
        with contextlib.suppress(OSError):  # The class continues if standard error is closed.
            print(time.strftime("%Y-%m-%d %H:%M:%S"), event, file=sys.stderr, flush=True)

    def bug(self, event: str, error: BaseException | None = None) -> None:
        """Log a bug in eigenlab itself, with the traceback that a bug report needs."""
        details = "".join(traceback.format_exception(error)) if error else ""
        lines = [f"fault: {event}", *details.splitlines()]
        self("\n    ".join(self._without_passwords(line) for line in lines))

    def quoted(self, text: str, max_length: int = 40) -> str:
        """Quote and shorten text from a student, masking any password: people type them as their name."""
        return '"' + shortened(self._without_passwords(text), max_length).replace('"', "'") + '"'

    def _without_passwords(self, text: str) -> str:
        text = printable(text.replace(self._password, "***") if self._password else text)
        return PASSWORD_PATTERN.sub("***", text)
