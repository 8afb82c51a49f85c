"""What the app needs of Textual that is not public. Its tests fail if any of these names changes."""

import codecs
import os
import select
import sys
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from rich.text import Text
from textual import constants, events, on
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.messages import InBandWindowResize
from textual.screen import Screen

T = TypeVar("T")


class LatestSizeScreen(Screen[T]):
    """Passes over a size that the window no longer has.

    After a layout for a new size, Textual tells the screen that size again. So two sizes that wait in its
    queue together, as they can while a window is dragged, would take turns for ever.
    """

    @on(events.Resize)
    def _pass_over_outdated_size(self, event: events.Resize) -> None:
        if event.size != self.app.size:
            event.prevent_default()


class AppWithoutTraceback(App[None]):
    """An app that ends with one line after a fault. Textual's own report prints every local variable."""

    _is_shutting_down = False

    def describe_fault(self, error: BaseException) -> str:
        """The line to print."""
        return str(error)

    async def _shutdown(self) -> None:
        self._is_shutting_down = True
        await super()._shutdown()

    def _handle_exception(self, error: Exception) -> None:
        # Once the user has quit, Textual mounts nothing more and takes the widgets apart, under any handler
        # that is still at work. What that handler then raises is no fault.
        if not (self._exit or self._is_shutting_down):
            super()._handle_exception(error)

    def _fatal_error(self) -> None:
        self.panic(Text(self.describe_fault(self._exception or RuntimeError())))


def ignore_undecodable_input() -> None:
    """Make Textual skip a byte that is not UTF-8. One, as tmux can send, would otherwise end the app."""
    if sys.platform != "win32":
        from textual.drivers import linux_driver

        def lenient_decoder(encoding: str) -> Callable[[], codecs.IncrementalDecoder]:
            return partial(codecs.getincrementaldecoder(encoding), "ignore")

        vars(linux_driver)["getincrementaldecoder"] = lenient_decoder


if sys.platform != "win32":
    from textual.drivers.linux_driver import LinuxDriver

    class StudentDriver(LinuxDriver):
        """Textual's terminal driver, changed for a hundred at once on a machine that is not the user's."""

        def start_application_mode(self) -> None:
            """Take the terminal, and open a pipe with which to wake the input thread."""
            self._woken, self._wake = os.pipe()
            super().start_application_mode()  # type: ignore[no-untyped-call]

        def _enable_mouse_support(self) -> None:
            """Ask for clicks and the wheel. Textual would have every movement sent as well."""
            self.write("\x1b[?1000h\x1b[?1006h")

        def _query_in_band_window_resize(self) -> None:
            """Ask nothing: the size comes through SSH alone, where it is kept within bounds."""

        def _run_input_thread(self) -> None:
            try:
                self._read_keys()
            except Exception:  # Textual would show the traceback
                self._app.call_later(self._app.panic, "eigenlab: Your terminal sent something unreadable.")

        def _read_keys(self) -> None:
            """Sleep until there is a key. Textual's own loop wakes ten times a second."""
            parser = XTermParser()
            decoder = codecs.getincrementaldecoder("utf-8")("ignore")
            timeout = None
            while self._woken not in (ready := select.select([self.fileno, self._woken], [], [], timeout)[0]):
                if ready and not (data := os.read(self.fileno, 4096)):
                    return
                text = decoder.decode(data) if ready else ""
                for message in parser.feed(text) if text else parser.tick():
                    if not isinstance(message, events.Resize | InBandWindowResize):
                        self.process_message(message)
                timeout = 1.1 * constants.ESCAPE_DELAY if ready else None  # silence tells a lone Esc

        def disable_input(self) -> None:
            """Wake the input thread, so that it can end."""
            os.write(self._wake, b"+")
            super().disable_input()

        def close(self) -> None:
            """Close the driver, and the pipe that wakes its thread."""
            super().close()
            os.close(self._woken)
            os.close(self._wake)
