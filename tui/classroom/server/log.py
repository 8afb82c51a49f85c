"""The teacher's log: one line for each event, on standard error."""

import contextlib
import sys
import time

from tui.classroom.store.records import PASSWORD_PATTERN
from tui.formatting import printable, shortened


class Log:
    """Call it with an event to write a dated line."""

    def __init__(self, password: str | None) -> None:
        self._password = password

    def __call__(self, event: str) -> None:
        with contextlib.suppress(OSError):  # the class goes on if the log's reader has gone
            print(time.strftime("%Y-%m-%d %H:%M:%S"), event, file=sys.stderr, flush=True)

    def quoted(self, text: str, most: int = 40) -> str:
        """A student's own words in quotes, without any password, which people do type as their name."""
        text = printable(text.replace(self._password, "***") if self._password else text)
        text = PASSWORD_PATTERN.sub("***", text)
        return '"' + shortened(text, most).replace('"', "'") + '"'
