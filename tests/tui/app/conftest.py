"""The app through Textual's pilot, with its real worker process. Tests press keys and read the screen."""

import asyncio
import re

import pytest
from textual import events
from textual.keys import _character_to_key

from tui.app.app import Eigenlab
from tui.app.controller import ClassLink, Controller
from tui.app.widgets.chart import ChartView
from tui.cli.arguments import parse_request
from tui.core.policy import Policy
from tui.worker.client import WorkerClient
from tui.workspace.workspace import Workspace


class User:
    """Drive the app as a user would: press keys, click, and read the text on screen."""

    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def lines(self):
        return [strip.text.rstrip() for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def sidebar(self):
        """Return the sidebar's text as one line."""
        return " ".join(" ".join(line.split("│")[0] for line in self.lines if "│" in line).split())

    @property
    def selected(self):
        """Return the text of the sidebar's selected row, which is drawn in reverse video."""
        for strip in self.app.screen._compositor.render_strips()[1:]:
            row = strip.crop(0, 20)
            if any(segment.style and segment.style.reverse for segment in row):
                return " ".join(strip.text.split("│")[0].split())
        return ""

    def value(self, label):
        return re.search(rf"^ {re.escape(label)} +(.*?)[ ▁-█]?│", "\n".join(self._sidebar_rows()), re.M)[1]

    def _sidebar_rows(self):
        return [line.split("│")[0] + "│" for line in self.lines]

    def position_of(self, text):
        (y, line), *_ = [(y, line) for y, line in enumerate(self.lines) if text in line]
        return line.index(text), y

    async def until(self, condition):
        try:
            async with asyncio.timeout(60):
                while not condition():
                    await asyncio.sleep(0.01)
        except TimeoutError:
            pytest.fail(f"It never happened:\n{self.screen}")

    async def shows(self, text):
        await self.until(lambda: text in self.screen)

    async def settle(self):
        """Wait until the keys are handled, the worker is idle and the chart is drawn."""
        chart = self.app.screen_stack[0].query_one(ChartView)
        for _ in range(2):
            await self.until(
                lambda: (
                    self.app.key_queue.is_empty and not self.app.controller.busy and not chart.is_drawing_due
                )
            )
            await self.pilot.pause(0.02)
        await self.pilot.pause(0.02)

    def type_ahead(self, *keys):
        """Send the keys all at once, as a slow link delivers them. A text in a list is typed."""
        for key in keys:
            for one in key[0] if isinstance(key, list) else [key]:
                name = _character_to_key(one) if len(one) == 1 else one
                self.app.post_message(events.Key(name, one if len(one) == 1 else None))

    async def press(self, *keys):
        self.type_ahead(*keys)
        await self.pilot.pause(0)
        await self.settle()

    async def select(self, label):
        """Go down to a parameter, unfolding the groups on the way."""
        for _ in range(40):
            if self.selected.startswith(label):
                return
            await self.press(*(["right", "down"] if self.selected.startswith("▸") else ["down"]))
        pytest.fail(f"There is no {label}:\n{self.screen}")

    async def set(self, label, text):
        await self.select(label)
        await self.press("enter", [text], "enter")

    async def command(self):
        await self.press("c", "escape")
        return self.app.clipboard.removeprefix("eigenlab ")

    def mouse(self, kind, x, y):
        self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, screen_x=x, screen_y=y))

    async def click(self, where):
        x, y = self.position_of(where) if isinstance(where, str) else where
        self.mouse(events.MouseDown, x, y)
        self.mouse(events.MouseUp, x, y)
        await self.press()

    async def wheel(self, where, up):
        self.mouse(events.MouseScrollUp if up else events.MouseScrollDown, *self.position_of(where))
        await self.press()

    async def resize(self, width, height):
        await self.pilot.resize_terminal(width, height)
        await self.settle()


@pytest.fixture
def use(tmp_path, monkeypatch):
    """Return a decorator that runs `async def scenario(user)` in an app opened with the given arguments."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)

    def use(*words, size=(80, 24), policy=None, wait=True):
        async def run_scenario(scenario):
            request, _ = parse_request(words, policy or Policy(), headless=False)
            controller = Controller(request, Workspace(request), WorkerClient(request.policy), ClassLink())
            app = Eigenlab(controller, request.theme, request.ascii)
            async with app.run_test(size=size) as pilot:
                user = User(app, pilot)
                if wait:
                    await user.settle()
                await scenario(user)

        return lambda scenario: asyncio.run(run_scenario(scenario))

    return use
