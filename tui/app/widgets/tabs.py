"""The tabs of the labs, and of one lab's views."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.widgets import Static, Tab, Tabs

from tui import labs
from tui.app.widgets.base import CachedWidget, SteadyWidget
from tui.core.lab import AnyLab

TAB_PADDING = 2  # cells, as Textual styles a tab
_ID_PREFIX = "tab-"  # so that a view's name cannot be one of the ids in app.tcss


class _CachedTab(Tab, CachedWidget):
    """Show one tab, and reuse its rendered line."""


class _CachedLabel(Static, CachedWidget):
    """Show a short text, and reuse its rendered line."""


class _NamedTabs(Tabs, CachedWidget, can_focus=False):
    """Tabs that are known by name, and report only the user's own choices."""

    def __init__(self, labels: Mapping[str, str], active: str) -> None:
        self._by_name = {
            name: _CachedTab(Content(label), id=_ID_PREFIX + name) for name, label in labels.items()
        }
        super().__init__(*self._by_name.values(), active=_ID_PREFIX + active)

    def show_active(self, active: str, offered: Collection[str] | None = None) -> None:
        """Mark one tab as active, and hide those that are not `offered`."""
        for name, tab in self._by_name.items():
            tab.display = offered is None or name in offered
        with self.prevent(Tabs.TabActivated):
            self.active = _ID_PREFIX + active


class LabBar(Horizontal, SteadyWidget):
    """The top row: the app's name, a tab for each lab, and what the current one is about."""

    BLANK = True

    @dataclass
    class Chosen(Message):
        """A lab's tab was clicked."""

        lab: str

    def __init__(self, lab: str) -> None:
        super().__init__()
        labels = {name: f"{number} {name}" for number, name in enumerate(labs.LABS, 1)}
        self._tabs = _NamedTabs(labels, lab)
        self._about = _CachedLabel(labs.LABS[lab], id="about-lab", markup=False)
        self._lab = lab

    def compose(self) -> ComposeResult:
        """The name, the tabs and the description."""
        yield _CachedLabel("eigenlab", id="app-name")
        yield self._tabs
        yield self._about

    def show(self, lab: str) -> None:
        """Mark this lab as the current one."""
        if lab != self._lab:
            self._lab = lab
            self._tabs.show_active(lab)
            self._about.update(labs.LABS[lab], layout=False)

    @on(Tabs.TabActivated)
    def _report(self, event: Tabs.TabActivated) -> None:
        event.stop()
        if (lab := _name_of(event.tab)) != self._lab:
            self.post_message(self.Chosen(lab))


class ViewBar(Horizontal, SteadyWidget):
    """A tab for each of one lab's views that applies. Arrows lead to those that do not fit."""

    BLANK = True

    @dataclass
    class Chosen(Message):
        """A view's tab was clicked."""

        lab: str
        view: str

    def __init__(self, lab: AnyLab, view: str) -> None:
        super().__init__()
        self._lab = lab.name
        self._labels = {each.name: each.label or each.name for each in lab.views}
        self._tabs = _NamedTabs(self._labels, view)
        self._earlier = _CachedLabel("<", classes="more-tabs")
        self._later = _CachedLabel(">", classes="more-tabs")
        self._view = view
        self._offered: Sequence[str] = [view]
        self._shown = range(1)

    def compose(self) -> ComposeResult:
        """The tabs, between the arrows."""
        yield from (self._earlier, self._tabs, self._later)

    def show(self, view: str, offered: Sequence[str]) -> None:
        """Mark this view as the current one, among those `offered`."""
        if (view, offered) != (self._view, self._offered):
            self._view = view
            self._offered = offered
            self._fit_tabs()

    @on(events.Resize)
    def _fit_tabs(self) -> None:
        offered = self._offered
        widths = [len(self._labels[name]) + TAB_PADDING for name in offered]
        active = offered.index(self._view) if self._view in offered else 0
        room = self.size.width or sum(widths)  # before the first layout, nothing is scrolled away
        self._shown = shown = tabs_that_fit(widths, room, active, self._shown.start)
        self._earlier.display = shown.start > 0
        self._later.display = shown.stop < len(offered)
        self._tabs.show_active(self._view, offered[shown.start : shown.stop])

    @on(events.Click)
    def _report_arrow(self, event: events.Click) -> None:
        if event.widget is self._earlier:
            self.post_message(self.Chosen(self._lab, self._offered[self._shown.start - 1]))
        elif event.widget is self._later and self._shown.stop < len(self._offered):
            self.post_message(self.Chosen(self._lab, self._offered[self._shown.stop]))

    @on(Tabs.TabActivated)
    def _report(self, event: Tabs.TabActivated) -> None:
        event.stop()
        if (view := _name_of(event.tab)) != self._view:
            self.post_message(self.Chosen(self._lab, view))


def tabs_that_fit(widths: Sequence[int], room: int, active: int, first: int) -> range:
    """The consecutive tabs that fit whole with their arrows.

    They include the `active` one, and start as near to `first` as that allows, so that the bar moves little.
    """

    def fit(start: int, stop: int) -> bool:
        arrows = (start > 0) + (stop < len(widths))
        return sum(widths[start:stop]) + arrows <= room

    start = min(first, active)
    while start < active and not fit(start, active + 1):
        start += 1
    stop = max((stop for stop in range(active + 1, len(widths) + 1) if fit(start, stop)), default=active + 1)
    start = min((earlier for earlier in range(start) if fit(earlier, stop)), default=start)
    return range(start, stop)


def _name_of(tab: Tab) -> str:
    return str(tab.id).removeprefix(_ID_PREFIX)
