"""A lab: parameters, a run that gives a Result, and the views that turn it into Pictures."""

import bisect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from engine.errors import InputError
from tui.charts.model import Chart, Columns, Numbers, Panel
from tui.core.context import Context
from tui.core.params import Params

P = TypeVar("P", bound=Params)
D = TypeVar("D")

MAX_SENTENCE = 150  # characters: two lines of a window 80 wide
# A lesson can name the cells in the first rows of these tables, which are cheap to make for every result.
LESSON_TABLES = ("best", "chosen", "clusters", "directions")
LESSON_ROWS = 12


@dataclass(frozen=True)
class Result(Generic[P, D]):
    """The outcome of a run. `data` is for the views; the summary and tables are a promise to scripts."""

    params: P
    data: D
    summary: Mapping[str, Any]
    # The first is the one that CSV prints by default. A function is called only if its table is wanted.
    tables: Mapping[str, Columns | Callable[[], Columns]]
    notes: Sequence[str] = ()  # each may be a Message, and is a Caution if it warns
    credit: str = ""  # whose data this is
    main_tables: Sequence[str] = ()  # those that text output and reports show; the first by default
    # What people read for the names of the summary, the tables and their columns: "λ₂" for "lambda2".
    labels: Mapping[str, str] = field(default_factory=dict)
    on_request: Sequence[str] = ()  # the tables that JSON leaves out unless they are asked for
    if_possible: Sequence[str] = ()  # those that it leaves out, with a note, if they are refused
    # Whether the first release may have chosen another kernel, K or set of columns for these parameters.
    # An answer that it stored is then left to the teacher if it no longer matches.
    corrected: bool = False
    unaffected: Sequence[str] = ()  # the summary values and tables that the correction cannot have changed

    def label(self, name: str) -> str:
        """The words for a name in the summary or a table."""
        return self.labels.get(name, name)

    def table(self, name: str) -> Columns:
        """The named table, computed now if it was not yet."""
        if name not in self.tables:
            raise InputError(f"There is no table {name!r}. Choose from: {', '.join(self.tables)}.")
        table = self.tables[name]
        return table() if callable(table) else table

    @cached_property
    def table_heads(self) -> dict[str, Columns]:
        """The cells that a lesson can name, by table."""
        return {
            name: {column: cells[:LESSON_ROWS] for column, cells in self.table(name).items()}
            for name in LESSON_TABLES
            if name in self.tables
        }


@dataclass(frozen=True)
class CursorAxis:
    """The places where the cursor can stand. It keeps its value for as long as the axis keeps its name."""

    name: str
    values: Numbers  # from left to right on the chart; a range, if there are very many
    default_index: int = 0  # where it stands until it is moved
    log: bool = False

    def nearest(self, value: float | None) -> int:
        """The index of the place nearest `value`, or the default one for None."""
        if value is None:
            return self.default_index
        if isinstance(self.values, range):
            return min(bisect.bisect_left(self.values, value - 0.5), len(self.values) - 1)
        values = np.asarray(self.values, float)
        if self.log and value > 0 and values.min() > 0:
            return int(np.argmin(abs(np.log(values) - np.log(value))))
        return int(np.argmin(abs(values - np.clip(value, values.min(), values.max()))))


@dataclass(frozen=True)
class Explanation:
    """What ? says about a view."""

    what: str  # what is plotted
    formula: str  # readable Unicode, with the current numbers put in; may have several lines
    suggestion: str  # one thing to try


@dataclass(frozen=True)
class Picture:
    """One view of one result. Without panels, `sentence` says why the view is absent."""

    panels: Sequence[Panel]
    sentence: str  # computed, true for every setting, and at most MAX_SENTENCE long; may be a Message
    readout: Mapping[str, Any] = field(default_factory=dict)  # the values under the cursor, chief first
    explanation: Explanation | None = None
    # Where these parameters cannot show the view's point: changes that do. One key in the app makes them.
    try_instead: Mapping[str, Any] = field(default_factory=dict)
    # Names in `readout` that the app shows only on the details page. Lessons can still use them.
    on_request: Sequence[str] = ()
    corrected: bool = False  # as in Result, for this picture's read-out


@dataclass(frozen=True)
class Companion(Generic[P, D]):
    """A second chart that shares a view's cursor: beside the view in a wide window, or a key away."""

    label: str  # what it shows, in a word or two, for the footer
    # Called like `View.draw`, but only when the chart is on screen. It returns None if there is none.
    draw: Callable[[Result[P, D], int, Context], Chart | None]
    is_cause: bool = True  # a cause stands to the left of the view's own chart, and an effect to the right


@dataclass(frozen=True)
class Animation(Generic[P, D]):
    """The frames that the play key shows, once each, in place of a sweep of the cursor."""

    frames: Callable[[Result[P, D]], int]  # how many
    # Called with the cursor's index and the frame's, both from 0.
    draw: Callable[[Result[P, D], int, int, Context], Picture]


@dataclass(frozen=True)
class View(Generic[P, D]):
    """One way to draw a lab's result; a tab in the app."""

    name: str  # one short word, for --view and lessons
    title: str
    # Called with the cursor's index on its axis. Costly work goes through `context.cached`.
    draw: Callable[[Result[P, D], int, Context], Picture]
    cursor_axis: Callable[[Result[P, D]], CursorAxis | None] | None = None
    when: Callable[[P], bool] | None = None
    opens_when: Callable[[P], bool] | None = None  # whether it is shown, in place of the first, unasked
    # What a costly view draws, as a table of the view's name. Neither is computed until it is asked for.
    costly_table: Callable[[Result[P, D], Context], Columns] | None = None
    # A report opens with the sentences of its "findings", and describes its "data" before the results.
    report_section: Literal["findings", "data"] | None = None
    label: str = ""  # the text of the tab, if it is not the name
    companion: Companion[P, D] | None = None
    animation: Animation[P, D] | None = None
    # The names in the result's summary that bear on this view, for the sidebar. None shows them all.
    summary: Sequence[str] | None = None


@dataclass(frozen=True)
class Lab(Generic[P, D]):
    """A lab's parameters, its run and its views."""

    name: str
    params: type[P]
    run: Callable[[P, Context], Result[P, D]]
    views: Sequence[View[P, D]]
    # The pictures of a report, as (view, changed parameters). Without this, it has each view once.
    # Either way, a costly view is left out unless it is asked for.
    report: Callable[[Result[P, D]], Sequence[tuple[str, Mapping[str, Any]]]] | None = None
    method: Callable[[Result[P, D]], Sequence[str]] | None = None  # paragraphs for a report
    # The content of each further kind of file that this lab can save, by suffix.
    files: Mapping[str, Callable[[Result[P, D], Context], bytes]] = field(default_factory=dict)

    def views_for(self, params: P) -> list[View[P, D]]:
        """The views that apply to these parameters."""
        return [view for view in self.views if view.when is None or view.when(params)]

    def view(self, name: str | None, params: P) -> View[P, D]:
        """The named view, or without a name the one that these parameters open on."""
        views = self.views_for(params)
        if name is None:
            return next((view for view in views if view.opens_when and view.opens_when(params)), views[0])
        for view in views:
            if name == view.name:
                return view
        cause = "with these parameters" if any(view.name == name for view in self.views) else "at all"
        choices = ", ".join(view.name for view in views)
        raise InputError(f"{self.name} has no view {name!r} {cause}. Choose from: {choices}.")


AnyLab = Lab[Any, Any]
AnyResult = Result[Any, Any]
