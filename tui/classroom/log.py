"""The teacher's log: one line for each event, on standard error."""

import contextlib
import sys
import time

from tui.formatting import printable


class Log:
    def __init__(self, password: str | None) -> None:
        self._password = password

    def __call__(self, event: str) -> None:
        with contextlib.suppress(OSError):  # the class goes on if the log's reader has gone
            print(time.strftime("%Y-%m-%d %H:%M:%S"), event, file=sys.stderr, flush=True)

    def quoted(self, text: str, most: int = 40) -> str:
        """A student's own words. People do type the password in place of their name."""
        text = printable(text.replace(self._password, "***") if self._password else text)
        return '"' + text[:most].replace('"', "'") + "…" * (len(text) > most) + '"'
