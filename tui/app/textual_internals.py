"""Workarounds for Textual, including every use of its private API. A test fails if those names change."""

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
    """Ignore Resize events for a size that the window no longer has.

    After laying out for a new size, Textual sends the screen that size again. Two sizes that are queued
    together, as happens while a window is dragged, would therefore alternate for ever.
    """

    @on(events.Resize)
    def _ignore_outdated_size(self, event: events.Resize) -> None:
        if event.size != self.app.size:
            event.prevent_default()


class AppWithoutTraceback(App[None]):
    """Print one line after a crash, in place of Textual's traceback, which shows every local variable."""

    _is_shutting_down = False

    def describe_crash(self, error: BaseException) -> str:
        """Return the one line to print when an unexpected exception ends the app."""
        return str(error)

    async def _shutdown(self) -> None:
        self._is_shutting_down = True
        await super()._shutdown()

    def _handle_exception(self, error: Exception) -> None:
        # After a quit, Textual removes the widgets even while handlers are still running. An exception that
        # such a handler then raises is not a bug, and is ignored.
        if not (self._exit or self._is_shutting_down):
            super()._handle_exception(error)

    def _fatal_error(self) -> None:
        self.panic(Text(self.describe_crash(self._exception or RuntimeError())))


def ignore_undecodable_input() -> None:
    """Make Textual skip input bytes that are not UTF-8. tmux can send them, and they would crash the app."""
    if sys.platform != "win32":
        from textual.drivers import linux_driver

        def lenient_decoder(encoding: str) -> Callable[[], codecs.IncrementalDecoder]:
            return partial(codecs.getincrementaldecoder(encoding), "ignore")

        vars(linux_driver)["getincrementaldecoder"] = lenient_decoder


if sys.platform != "win32":
    from textual.drivers.linux_driver import LinuxDriver

    class StudentDriver(LinuxDriver):
        """Adapt Textual's terminal driver to a class server, which runs many apps for remote users."""

        def start_application_mode(self) -> None:
            """Take over the terminal, and open the pipe that wakes the input thread."""
            self._wake_reader, self._wake_writer = os.pipe()
            super().start_application_mode()  # type: ignore[no-untyped-call]

        def _enable_mouse_support(self) -> None:
            """Enable reports of clicks and the wheel only. Textual would also enable every mouse movement."""
            self.write("\x1b[?1000h\x1b[?1006h")

        def _query_in_band_window_resize(self) -> None:
            """Skip the query, so that the window's size comes only through the server, which limits it."""

        def _run_input_thread(self) -> None:
            try:
                self._read_keys()
            except Exception:  # Textual would show the traceback
                self._app.call_later(self._app.panic, "eigenlab: Your terminal sent something unreadable.")

        def _read_keys(self) -> None:
            """Read and post input events, blocking while there are none. Textual polls ten times a second."""
            parser = XTermParser()
            decoder = codecs.getincrementaldecoder("utf-8")("ignore")
            timeout = None
            while self._wake_reader not in (
                ready := select.select([self.fileno, self._wake_reader], [], [], timeout)[0]
            ):
                if ready and not (data := os.read(self.fileno, 4096)):
                    return
                text = decoder.decode(data) if ready else ""
                for message in parser.feed(text) if text else parser.tick():
                    if not isinstance(message, events.Resize | InBandWindowResize):
                        self.process_message(message)
                timeout = 1.1 * constants.ESCAPE_DELAY if ready else None  # to detect a lone Esc

        def disable_input(self) -> None:
            """Wake the input thread, so that it can end."""
            os.write(self._wake_writer, b"+")
            super().disable_input()

        def close(self) -> None:
            """Close the driver, and the pipe that wakes its thread."""
            super().close()
            os.close(self._wake_reader)
            os.close(self._wake_writer)
