"""The app: keys and clicks change the desk, and the screen follows."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual import events
from textual.actions import parse
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.command import Provider
from textual.theme import Theme

from engine.errors import InputError
from tui import labs
from tui.app import errands
from tui.app.actions import Actions
from tui.app.board import Board
from tui.app.desk import Desk
from tui.app.dialogs import Reader
from tui.app.finder import Finder, Palette
from tui.app.keys import KEYS
from tui.app.layout import Display, Screenful, compose
from tui.app.runner import Runner
from tui.app.work import Work
from tui.charts.canvas import Row, TerminalStyle, wrap
from tui.charts.palette import PALETTES, palette_for
from tui.core.failures import explained
from tui.core.policy import Policy
from tui.core.state import State


@dataclass(frozen=True)
class Room:
    """How the app is tied to a class. On one's own, it is not."""

    join: str = ""  # the ssh command that reaches this server
    resume: State | None = None  # where this student was before
    frame: float = 1 / 60  # the least time between repaints; a held key is merged into these
    opened: Callable[["Eigenlab"], None] = lambda app: None
    changed: Callable[["Eigenlab"], None] = lambda app: None  # after every action, to share the state


class Eigenlab(App[None]):
    TITLE = "eigenlab"
    ALLOW_SELECT = False
    COMMANDS: ClassVar[set[type[Provider] | Callable[[], type[Provider]]]] = {Finder}  # and so no screenshot
    # With priority, keys typed ahead are taken in order, each after the last has had its effect.
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key.keys, f"do({key.action!r})", priority=True) for key in KEYS if key.keys),
        *(
            Binding(str(number), f'do("visit({name!r})")', priority=True)
            for number, name in enumerate(labs.LABS, 1)
        ),
        Binding("ctrl+q,ctrl+c", "quit", priority=True),
    ]

    def __init__(
        self,
        desk: Desk,
        runner: Runner,
        policy: Policy,
        theme: str = "dark",
        ascii: bool = False,
        room: Room | None = None,
    ) -> None:
        self._palettes = {name: palette_for(palette) for name, palette in PALETTES.items()}
        super().__init__()
        self.animation_level = "none"
        self.desk, self.policy, self.room = desk, policy, room or Room()
        self.work = Work(desk, runner, self._progressed)
        self.shown = Display(TerminalStyle(ascii, shapes=not self._palettes[theme].exact), policy.guest)
        self.board = Board(self._palettes[theme], self._paint)
        self.actions = Actions(self)
        self.screenful = Screenful()
        self.teacher: State | None = None  # what is being presented
        self.following = False
        self.banner = ""  # a standing line from the class server
        self._painted = 0.0
        self._next_paint: asyncio.TimerHandle | None = None
        for name, palette in PALETTES.items():
            inks = palette.colours
            self.register_theme(
                Theme(
                    name,
                    inks["accent"],
                    foreground=inks["plain"],
                    background=palette.background,
                    panel=palette.bar,
                    dark=name == "dark",
                )
            )
        self.use_theme(theme)

    def use_theme(self, name: str) -> None:
        self.theme_name, self.palette = name, self._palettes[name]
        self.theme = name if self.palette.exact else f"ansi-{name}"

    def compose(self) -> ComposeResult:
        yield self.board

    def on_mount(self) -> None:
        self.work.start()
        self.room.opened(self)
        if (earlier := self.room.resume) is not None:
            entries = [("Continue", f"in {earlier.lab}, as you left it"), ("Start afresh", "")]
            errands.choose(
                self, "Welcome back", entries, lambda index: None if index else self.desk.adopt(earlier)
            )

    def on_unmount(self) -> None:
        self.work.close()

    def _fatal_error(self) -> None:
        # Textual's own report prints a traceback with every local variable.
        self.panic(Text(f"eigenlab: {explained(self._exception or RuntimeError(), self.policy)}"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While a dialog is open the keys are its own, though q quits where nothing is being typed."""
        if len(self.screen_stack) == 1 or action == "quit":
            return True
        return parameters == ("quit",) and not self.screen.query("Input")

    def action_command_palette(self) -> None:
        self.push_screen(Palette(placeholder="Find a lab, view, lesson, data set or action"))

    def action_do(self, action: str) -> None:
        """`action` is a method of Actions, as in "move(1)"."""
        _, name, arguments = parse(action)
        self.attempt(getattr(self.actions, name), *arguments)

    def attempt(self, action: Callable[..., object], *arguments: Any) -> None:
        """Do something for the user; then recompute, repaint and tell the class, as needed."""
        before, self.work.message = self.desk.state, []
        followed = self.following
        try:
            action(*arguments)
        except InputError as error:
            self.push_screen(Reader("That cannot be done", partial(wrap, str(error)), self.palette))
        if followed and self.desk.state != before:
            self.following = False
        self._settle(before)

    def _settle(self, before: State) -> None:
        if (self.desk.state.lab, self.desk.state.view) != (before.lab, before.view):
            self.shown.scroll = 0
        self.work.request()
        self.room.changed(self)
        self.repaint(soon=self.desk.state != before)

    def _progressed(self) -> None:
        self.room.changed(self)  # a new view's chart may have sent the cursor back to rest
        self.repaint()

    def presented(self, state: State | None) -> None:
        """The teacher's screen has changed, or with None, closed."""
        before, self.teacher = self.desk.state, state
        self.following &= state is not None
        if self.following and state is not None:
            self.desk.adopt(state)
        self._settle(before)

    def repaint(self, soon: bool = False) -> None:
        """With `soon`, wait a moment for the new chart, so that one repaint serves for both."""
        loop = asyncio.get_running_loop()
        due = max(self._painted + self.room.frame, loop.time() + 3 * self.room.frame * soon)
        if self._next_paint is None or due < self._next_paint.when():
            if self._next_paint is not None:
                self._next_paint.cancel()
            self._next_paint = loop.call_at(due, self.call_next, self._paint)

    def _paint(self) -> None:
        self._next_paint, self._painted = None, time.monotonic()
        self.shown.stale = self.work.stale
        self.shown.status = (
            self.work.status(self.shown.look.ascii) or self.work.message or self._class_status()
        )
        self.screenful = compose(self.desk, self.shown, *self.board.size)
        self.board.show(self.screenful.rows, self.palette)

    def _class_status(self) -> Row:
        if self.banner:
            return [(self.banner, "orange bold")]
        if self.following:
            return [("Following the teacher. Change anything to explore from here.", "green bold")]
        return [("The teacher is presenting: press f to follow.", "orange bold")] * (self.teacher is not None)

    def on_click(self, event: events.Click) -> None:
        if len(self.screen_stack) > 1:
            return
        screen, (left, top) = self.screenful, self.screenful.chart_corner
        for row, columns, action in screen.clicks:
            if row == event.screen_y and event.screen_x in columns:
                self.action_do(action)
                return
        if (
            screen.drawing
            and (
                value := screen.drawing.value_at(
                    event.screen_x - left, event.screen_y - top + self.shown.scroll
                )
            )
            is not None
        ):
            self.attempt(self.desk.move, 0, value)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._wheel(event, -1)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._wheel(event, 1)

    def _wheel(self, event: events.MouseEvent, direction: int) -> None:
        """It steps the chosen parameter, scrolls a table, or moves a chart's cursor."""
        if len(self.screen_stack) > 1:
            return
        if event.screen_x < self.screenful.chart_corner[0]:
            self.attempt(self.desk.nudge, -direction)
        elif self.screenful.scrolls:
            self.shown.scroll += 3 * direction
            self.repaint()
        else:
            self.attempt(self.desk.move, direction)
