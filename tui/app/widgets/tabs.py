"""The tab bars for the labs and for a lab's views."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.widgets import Static, Tab, Tabs

from tui import labs
from tui.app.widgets.base import CachedWidget, QuietResizeWidget
from tui.core.lab import AnyLab

TAB_PADDING = 2  # cells, as Textual styles a tab
_ID_PREFIX = "tab-"  # so that a view's name cannot be one of the ids in app.tcss


class _CachedTab(Tab, CachedWidget):
    """Show one tab, and reuse its rendered line."""


class _CachedLabel(Static, CachedWidget):
    """Show a short text, and reuse its rendered line."""


class _NamedTabs(Tabs, CachedWidget, can_focus=False):
    """Address tabs by name, and post TabActivated only when the user chooses a tab."""

    def __init__(self, labels: Mapping[str, str], active: str) -> None:
        self._by_name = {
            name: _CachedTab(Content(label), id=_ID_PREFIX + name) for name, label in labels.items()
        }
        super().__init__(*self._by_name.values(), active=_ID_PREFIX + active)

    def show_active(self, active: str, offered: Collection[str] | None = None) -> None:
        """Activate the named tab, and hide any tab that is not in `offered`. None offers every tab."""
        for name, tab in self._by_name.items():
            tab.display = offered is None or name in offered
        with self.prevent(Tabs.TabActivated):
            self.active = _ID_PREFIX + active


class LabBar(Horizontal, QuietResizeWidget):
    """Show the top row: the app's name, a tab for each lab, and the current lab's description."""

    BLANK = True

    @dataclass
    class Chosen(Message):
        """Posted when a lab's tab is clicked."""

        lab: str

    def __init__(self, lab: str) -> None:
        super().__init__()
        labels = {name: f"{number} {name}" for number, name in enumerate(labs.LABS, 1)}
        self._tabs = _NamedTabs(labels, lab)
        self._tabs.styles.width = sum(len(label) + TAB_PADDING for label in labels.values())
        self._about = _CachedLabel(labs.LABS[lab], id="about-lab", markup=False)
        self._lab = lab

    def compose(self) -> ComposeResult:
        """Yield the app's name, the tabs and the description."""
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
    def _post_choice(self, event: Tabs.TabActivated) -> None:
        event.stop()
        if (lab := _name_of(event.tab)) != self._lab:
            self.post_message(self.Chosen(lab))


class ViewBar(Horizontal, QuietResizeWidget):
    """Show a tab for each of a lab's applicable views, with arrows that lead to the tabs that do not fit."""

    BLANK = True

    @dataclass
    class Chosen(Message):
        """Posted when a view's tab, or an arrow that leads to it, is clicked."""

        lab: str
        view: str

    def __init__(self, lab: AnyLab, view: str) -> None:
        super().__init__()
        self._lab = lab.name
        self._labels = {each.name: each.label or each.name for each in lab.views}
        self._tabs = _NamedTabs(self._labels, view)
        self._left_arrow = _CachedLabel("<", classes="more-tabs")
        self._right_arrow = _CachedLabel(">", classes="more-tabs")
        self._view = view
        self._offered: Sequence[str] = [view]
        self._shown = range(1)

    def compose(self) -> ComposeResult:
        """Yield the tabs between the two arrows."""
        yield from (self._left_arrow, self._tabs, self._right_arrow)

    def show(self, view: str, offered: Sequence[str]) -> None:
        """Show tabs for the views named in `offered`, and activate the tab of `view`."""
        if (view, offered) != (self._view, self._offered):
            self._view = view
            self._offered = offered
            self._fit_tabs()

    @on(events.Resize)
    def _fit_tabs(self) -> None:
        offered = self._offered
        widths = [len(self._labels[name]) + TAB_PADDING for name in offered]
        active = offered.index(self._view) if self._view in offered else 0
        available_width = self.size.width or sum(widths)  # before the first layout, nothing is scrolled away
        self._shown = shown = tabs_that_fit(widths, available_width, active, self._shown.start)
        self._left_arrow.display = shown.start > 0
        self._right_arrow.display = shown.stop < len(offered)
        self._tabs.show_active(self._view, offered[shown.start : shown.stop])

    @on(events.Click)
    def _post_arrow_choice(self, event: events.Click) -> None:
        if event.widget is self._left_arrow:
            self.post_message(self.Chosen(self._lab, self._offered[self._shown.start - 1]))
        elif event.widget is self._right_arrow and self._shown.stop < len(self._offered):
            self.post_message(self.Chosen(self._lab, self._offered[self._shown.stop]))

    @on(Tabs.TabActivated)
    def _post_choice(self, event: Tabs.TabActivated) -> None:
        event.stop()
        if (view := _name_of(event.tab)) != self._view:
            self.post_message(self.Chosen(self._lab, view))


def tabs_that_fit(
    widths: Sequence[int], available_width: int, active_index: int, preferred_start: int
) -> range:
    """Return the indices of the consecutive tabs that fit in `available_width`, given each tab's width.

    The range includes `active_index`, and leaves one cell for an arrow on each side that has hidden tabs. It
    starts as near to `preferred_start` as possible, so that the bar moves little.
    """

    def fit(start: int, stop: int) -> bool:
        arrows = (start > 0) + (stop < len(widths))
        return sum(widths[start:stop]) + arrows <= available_width

    start = min(preferred_start, active_index)
    while start < active_index and not fit(start, active_index + 1):
        start += 1
    stop = max(
        (stop for stop in range(active_index + 1, len(widths) + 1) if fit(start, stop)),
        default=active_index + 1,
    )
    start = min((earlier for earlier in range(start) if fit(earlier, stop)), default=start)
    return range(start, stop)


def _name_of(tab: Tab) -> str:
    return str(tab.id).removeprefix(_ID_PREFIX)
