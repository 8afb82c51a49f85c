"""The command palette: every lab, view, lesson, data set and action."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, ClassVar, cast

from rich.text import Text
from textual.binding import BindingType
from textual.command import CommandPalette, DiscoveryHit, Hit, Hits, Provider

from tui import labs
from tui.app import browsing
from tui.app.keys import KEYS
from tui.formatting import printable

if TYPE_CHECKING:
    from tui.app.app import Eigenlab


def entries(app: "Eigenlab") -> Iterator[tuple[str, str]]:
    """Each entry's words and its action."""
    for key in KEYS:
        if not (key.writes and app.policy.guest) and "(" not in key.action:
            yield key.help + (f" ({key.shown})" if key.shown else ""), key.action
    for name, about in labs.LABS.items():
        yield f"Lab {name}: {about}", f"visit({name!r})"
    for entry in browsing.lesson_entries(app.policy):
        yield f"Lesson: {entry.name}", f"teach({entry.value!r})"
    for name in sorted(labs.LABS, key=lambda name: name != app.desk.state.lab):
        lab, place = labs.load(name), app.desk.places.get(name)
        for view in lab.views_for(place.state.params if place else lab.params.parse({})):
            yield f"View {name} {view.name}: {view.title}", f"show({view.name!r}, {name!r})"
        if field := browsing.source_field(name):
            for entry in browsing.named(field):
                yield (
                    f"Data {entry.name} in {name}: {entry.about}".rstrip(": "),
                    f"load({name!r}, {entry.value!r})",
                )


class Palette(CommandPalette):
    DEFAULT_CSS = "Palette SearchIcon { display: none; }"  # an emoji, which many terminal fonts lack
    # Textual's own page keys fail if they come before the list has been laid out.
    BINDINGS: ClassVar[list[BindingType]] = [
        ("pageup", "command_list('first')"),
        ("pagedown", "command_list('last')"),
    ]


class Finder(Provider):
    async def startup(self) -> None:
        self._do = cast("Eigenlab", self.app).action_do
        self._entries = [(printable(words), action) for words, action in entries(cast("Eigenlab", self.app))]

    async def discover(self) -> Hits:
        for words, action in self._entries:
            yield DiscoveryHit(Text(words), partial(self._do, action), text=words)

    async def search(self, query: str) -> Hits:
        """Entries that hold every word typed; the earlier in the entry, the better."""
        for index, (words, action) in enumerate(self._entries):
            places = [words.lower().find(word) for word in query.lower().split()]
            if min(places, default=0) >= 0:
                score = 1 / (1 + sum(places) + index / 1000)
                yield Hit(score, Text(words), partial(self._do, action), text=words)
