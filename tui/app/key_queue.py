"""Keys that are typed ahead take effect in order.

Textual hands a key to the focused widget and goes on to the next at once. A fast typist, or a slow link that
delivers several keys together, would then type into a dialog before it is open, or after it has closed.
"""

import asyncio
import time
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump
from textual.widgets import Input

# A key bubbles up to a binding, whose action posts a message, whose handler may close a dialog.
ROUNDS = 3
PAUSE_SECONDS = 1.0  # without a key, after which an interrupted typist is taken to have noticed
DELIBERATE_SECONDS = 0.25  # the same, before a key that opens or leaves the new question


class KeyQueue:
    """Holds each key back until the app has dealt with the one before."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._waiting: asyncio.Queue[events.Event] = asyncio.Queue()
        self._released: events.Event | None = None
        self._last_key_time = 0.0
        self._is_interrupted = False

    @property
    def is_empty(self) -> bool:
        """Whether every key so far has had its effect."""
        return self._released is None and self._waiting.empty()

    def holds_back(self, event: events.Event) -> bool:
        """Whether the event is a key or a paste that must wait its turn. `run` then posts it again."""
        is_typed = isinstance(event, events.Key | events.Paste) and not event.is_forwarded
        if not is_typed or event is self._released:
            return False
        pause = time.monotonic() - self._last_key_time
        self._last_key_time = time.monotonic()
        is_deliberate = isinstance(event, events.Key) and event.key in ("a", "escape", "ctrl+c", "ctrl+q")
        if pause > (DELIBERATE_SECONDS if is_deliberate else PAUSE_SECONDS):
            self._is_interrupted = False
        if not self._is_interrupted:
            self._waiting.put_nowait(event)
        return True

    def interrupt(self) -> None:
        """Drop keys until the user pauses, since the field that they were typing in has been taken away.

        The rest of their sentence would otherwise act as commands, or answer the teacher's next question.
        """
        self._is_interrupted = True
        while not self._waiting.empty():
            self._waiting.get_nowait()

    async def run(self) -> None:
        """Release the keys one by one, for as long as the app runs."""
        rounds = ROUNDS
        while True:
            for _ in range(rounds):
                for pump in self._route():
                    await drained(pump)
            self._released = None
            self._released = await self._waiting.get()
            # A character for a line of text runs no action, so one round takes it all the way.
            is_character = isinstance(self._released, events.Key) and self._released.is_printable
            rounds = 1 if is_character and isinstance(self._app.focused, Input) else ROUNDS
            self._app.post_message(self._released)
            await drained(self._app)

    def _route(self) -> list[MessagePump]:
        """All that a key or its messages pass through, in their order."""
        screens = self._app.screen_stack
        focused = screens[-1].focused
        # The main screen's keys all have priority, and so reach no widget but one that is typed in.
        if focused is not None and len(screens) == 1 and not focused.check_consume_key("a", "a"):
            focused = None
        widgets = focused.ancestors_with_self[:-2] if focused else []
        return [*widgets, *reversed(screens), self._app]


async def drained(pump: MessagePump) -> None:
    """Wait until the pump has handled the messages that it holds, or has closed."""
    reached = asyncio.get_running_loop().create_future()
    if pump.call_later(lambda: reached.set_result(None)):
        closed = [] if isinstance(pump, App) else [pump.task]
        await asyncio.wait([reached, *closed], return_when=asyncio.FIRST_COMPLETED)
