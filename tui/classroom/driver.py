"""Textual's terminal driver, changed for a hundred at once on a machine that is not the user's."""

import codecs
import os
import select
from typing import Any

from textual import constants, events
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.messages import InBandWindowResize


class StudentDriver(LinuxDriver):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._woken, self._wake = os.pipe()

    def _enable_mouse_support(self) -> None:
        """Clicks and the wheel. Textual would have every movement sent as well."""
        self.write("\x1b[?1000h\x1b[?1006h")

    def _query_in_band_window_resize(self) -> None:
        """The size comes through SSH alone, where it is kept within bounds."""

    def _run_input_thread(self) -> None:
        try:
            self._read_keys()
        except Exception:  # Textual would show the traceback
            self._app.call_later(self._app.panic, "eigenlab: Your terminal sent something unreadable.")

    def _read_keys(self) -> None:
        """Textual's own loop wakes ten times a second. This one sleeps until there is a key."""
        parser, decoder = XTermParser(), codecs.getincrementaldecoder("utf-8")("ignore")
        patience = None
        while self._woken not in (ready := select.select([self.fileno, self._woken], [], [], patience)[0]):
            if ready and not (data := os.read(self.fileno, 4096)):
                return
            text = decoder.decode(data) if ready else ""
            for message in parser.feed(text) if text else parser.tick():
                if not isinstance(message, events.Resize | InBandWindowResize):
                    self.process_message(message)
            patience = 1.1 * constants.ESCAPE_DELAY if ready else None  # a lone Esc is known by the silence

    def disable_input(self) -> None:
        os.write(self._wake, b"+")
        super().disable_input()

    def close(self) -> None:
        super().close()
        os.close(self._woken)
        os.close(self._wake)
