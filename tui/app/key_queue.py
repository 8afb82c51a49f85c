"""Keys that are typed ahead take effect in order.

Textual hands a key to the focused widget and goes on to the next at once. A fast typist, or a slow link that
delivers several keys together, would then type into a dialog before it is open, or after it has closed.
"""

import asyncio
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

# A key bubbles up to a binding, whose action posts a message, whose handler may close a dialog.
ROUNDS = 3


class KeyQueue:
    """Holds each key back until the app has dealt with the one before."""

    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._waiting: asyncio.Queue[events.Event] = asyncio.Queue()
        self._released: events.Event | None = None

    @property
    def is_empty(self) -> bool:
        """Whether every key so far has had its effect."""
        return self._released is None and self._waiting.empty()

    def holds_back(self, event: events.Event) -> bool:
        """Whether the event is a key or a paste that must wait its turn. `run` then posts it again."""
        is_typed = isinstance(event, events.Key | events.Paste) and not event.is_forwarded
        if not is_typed or event is self._released:
            return False
        self._waiting.put_nowait(event)
        return True

    async def run(self) -> None:
        """Release the keys one by one, for as long as the app runs."""
        while True:
            for _ in range(ROUNDS):
                for pump in self._route():
                    await drained(pump)
            self._released = None
            self._released = await self._waiting.get()
            self._app.post_message(self._released)
            await drained(self._app)

    def _route(self) -> list[MessagePump]:
        """All that a key or its messages pass through, in their order."""
        screens = self._app.screen_stack
        # The main screen's keys all have priority, and so never reach a widget.
        focused = screens[-1].focused if len(screens) > 1 else None
        widgets = focused.ancestors_with_self[:-2] if focused else []
        return [*widgets, *reversed(screens), self._app]


async def drained(pump: MessagePump) -> None:
    """Wait until the pump has handled the messages that it holds, or has closed."""
    reached = asyncio.get_running_loop().create_future()
    if pump.call_later(lambda: reached.set_result(None)):
        closed = [] if isinstance(pump, App) else [pump.task]
        await asyncio.wait([reached, *closed], return_when=asyncio.FIRST_COMPLETED)
