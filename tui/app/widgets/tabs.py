"""The tabs of the labs, and of one lab's views."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.widgets import Static, Tab, Tabs

from tui import labs
from tui.core.lab import AnyLab

_ID_PREFIX = "tab-"  # so that a view's name cannot be one of the ids in app.tcss


class _NamedTabs(Tabs, can_focus=False):
    """Tabs that are known by name, and report only the user's own choices."""

    def __init__(self, labels: Mapping[str, str], active: str) -> None:
        self._by_name = {name: Tab(Content(label), id=_ID_PREFIX + name) for name, label in labels.items()}
        super().__init__(*self._by_name.values(), active=_ID_PREFIX + active)

    def show_active(self, active: str, offered: Collection[str] | None = None) -> None:
        """Mark one tab as active, and hide those that are not `offered`."""
        for name, tab in self._by_name.items():
            tab.display = offered is None or name in offered
        with self.prevent(Tabs.TabActivated):
            self.active = _ID_PREFIX + active


class LabBar(Horizontal):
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
        self._about = Static(labs.LABS[lab], id="about-lab", markup=False)
        self._lab = lab

    def compose(self) -> ComposeResult:
        """The name, the tabs and the description."""
        yield Static("eigenlab", id="app-name")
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


class ViewBar(Horizontal):
    """A tab for each of one lab's views that applies."""

    BLANK = True

    @dataclass
    class Chosen(Message):
        """A view's tab was clicked."""

        lab: str
        view: str

    def __init__(self, lab: AnyLab, view: str) -> None:
        super().__init__()
        self._lab = lab.name
        self._tabs = _NamedTabs({each.name: each.name for each in lab.views}, view)
        self._view = view
        self._offered: Collection[str] = ()

    def compose(self) -> ComposeResult:
        """The tabs."""
        yield self._tabs

    def show(self, view: str, offered: Collection[str]) -> None:
        """Mark this view as the current one, among those `offered`."""
        if (view, offered) != (self._view, self._offered):
            self._view = view
            self._offered = offered
            self._tabs.show_active(view, offered)

    @on(Tabs.TabActivated)
    def _report(self, event: Tabs.TabActivated) -> None:
        event.stop()
        if (view := _name_of(event.tab)) != self._view:
            self.post_message(self.Chosen(self._lab, view))


def _name_of(tab: Tab) -> str:
    return str(tab.id).removeprefix(_ID_PREFIX)
