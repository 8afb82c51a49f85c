"""A queue that makes keys take effect in the order in which they were typed.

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

# How many times the message queues are emptied after a key. The key bubbles up to a binding, whose action
# posts a message, whose handler may close a dialog.
ROUNDS = 3
# After `interrupt`, keys are dropped until the user has stopped typing for this long.
PAUSE_SECONDS = 1.0
SHORT_PAUSE_SECONDS = 0.25  # enough before a key that opens or leaves the new question, or quits


class KeyQueue:
    """Delay each key until the app has finished handling the previous key."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._waiting: asyncio.Queue[events.Event] = asyncio.Queue()
        self._released: events.Event | None = None
        self._last_key_time = 0.0
        self._is_interrupted = False

    @property
    def is_empty(self) -> bool:
        """Return whether every key received so far has been fully handled."""
        return self._released is None and self._waiting.empty()

    def intercept(self, event: events.Event) -> bool:
        """Take a new key or paste event and return True, or return False if the app should handle it now.

        A taken event is queued for `run` to post again, or is dropped if typing has been interrupted.
        """
        is_keyboard_input = isinstance(event, events.Key | events.Paste) and not event.is_forwarded
        if not is_keyboard_input or event is self._released:
            return False
        pause = time.monotonic() - self._last_key_time
        self._last_key_time = time.monotonic()
        is_question_key = isinstance(event, events.Key) and event.key in ("a", "escape", "ctrl+c", "ctrl+q")
        if pause > (SHORT_PAUSE_SECONDS if is_question_key else PAUSE_SECONDS):
            self._is_interrupted = False
        if not self._is_interrupted:
            self._waiting.put_nowait(event)
        return True

    def interrupt(self) -> None:
        """Drop the queued keys, and all further keys until the user stops typing for `PAUSE_SECONDS`.

        Call this when the field in which they were typing has closed. The rest of their sentence would
        otherwise run as commands, or answer the teacher's next question.
        """
        self._is_interrupted = True
        while not self._waiting.empty():
            self._waiting.get_nowait()

    async def run(self) -> None:
        """Post the queued keys to the app one at a time, for as long as the app runs."""
        rounds = ROUNDS
        while True:
            for _ in range(rounds):
                for pump in self._route():
                    await wait_until_idle(pump)
            self._released = None
            self._released = await self._waiting.get()
            # A character typed into an Input runs no action, so one round is enough.
            is_character = isinstance(self._released, events.Key) and self._released.is_printable
            rounds = 1 if is_character and isinstance(self._app.focused, Input) else ROUNDS
            self._app.post_message(self._released)
            await wait_until_idle(self._app)

    def _route(self) -> list[MessagePump]:
        """Return the widgets, screens and app through which a key bubbles, from the innermost."""
        screens = self._app.screen_stack
        focused = screens[-1].focused
        # The main screen's bindings all have priority, so keys reach a widget only if it takes text.
        if focused is not None and len(screens) == 1 and not focused.check_consume_key("a", "a"):
            focused = None
        widgets = focused.ancestors_with_self[:-2] if focused else []
        return [*widgets, *reversed(screens), self._app]


async def wait_until_idle(pump: MessagePump) -> None:
    """Wait until a widget, screen or app has handled the messages now in its queue, or has closed."""
    reached = asyncio.get_running_loop().create_future()
    if pump.call_later(lambda: reached.set_result(None)):
        closed = [] if isinstance(pump, App) else [pump.task]
        await asyncio.wait([reached, *closed], return_when=asyncio.FIRST_COMPLETED)
