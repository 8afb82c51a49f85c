"""Define a lab: its parameters, a run that gives a Result, and the views that turn it into Pictures."""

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
    """Hold the outcome of a lab's run. `data` is for its views; scripts rely on `summary` and `tables`."""

    params: P
    data: D
    summary: Mapping[str, Any]
    # The first is the one that CSV prints by default. A function is called only if its table is wanted.
    tables: Mapping[str, Columns | Callable[[], Columns]]
    notes: Sequence[str] = ()  # each may be a Message, and is a Caution if it warns
    credit: str = ""  # the data's source and licence
    main_tables: Sequence[str] = ()  # those that text output and reports show; the first by default
    # Display labels for the names of summary values, tables and columns: "λ₂" for "lambda2".
    labels: Mapping[str, str] = field(default_factory=dict)
    on_request: Sequence[str] = ()  # the tables that JSON leaves out unless they are asked for
    if_possible: Sequence[str] = ()  # the tables that JSON leaves out, with a note, if computing them fails
    # Whether the first release may have chosen another kernel, K or set of columns for these parameters.
    # An answer that it stored is then left to the teacher if it no longer matches.
    corrected: bool = False
    unaffected: Sequence[str] = ()  # the summary values and tables that the correction cannot have changed

    def label(self, name: str) -> str:
        """Return the display label of a summary value, a table or a column."""
        return self.labels.get(name, name)

    def table(self, name: str) -> Columns:
        """Return the named table, computing it if it is lazy, or raise an InputError if there is none."""
        if name not in self.tables:
            raise InputError(f"There is no table {name!r}. Choose from: {', '.join(self.tables)}.")
        table = self.tables[name]
        return table() if callable(table) else table

    @cached_property
    def table_heads(self) -> dict[str, Columns]:
        """Return the first LESSON_ROWS rows of each of the LESSON_TABLES, for a lesson's placeholders."""
        return {
            name: {column: cells[:LESSON_ROWS] for column, cells in self.table(name).items()}
            for name in LESSON_TABLES
            if name in self.tables
        }


@dataclass(frozen=True)
class CursorAxis:
    """List the positions of a view's cursor, the marker that the user moves along a chart.

    The cursor keeps its value across changes for as long as the axis keeps its name.
    """

    name: str
    values: Numbers  # from left to right on the chart; a range, if there are very many
    default_index: int = 0  # the cursor's position until it is moved
    log: bool = False

    def nearest(self, value: float | None) -> int:
        """Return the index of the value nearest `value` (in ratio on a log axis), or the default for None."""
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
    """Hold the help that the ? key shows for a view."""

    what: str  # what is plotted
    formula: str  # readable Unicode, with the current numbers put in; may have several lines
    suggestion: str  # one thing to try


@dataclass(frozen=True)
class Picture:
    """Hold one view of one result: its charts or tables, a sentence about them, and the values at the cursor.

    If there are no panels, `sentence` says why the view has nothing to show.
    """

    panels: Sequence[Panel]
    sentence: str  # computed, true for every setting, and at most MAX_SENTENCE long; may be a Message
    readout: Mapping[str, Any] = field(default_factory=dict)  # the values under the cursor, chief first
    explanation: Explanation | None = None
    # Parameter changes to suggest if the current ones cannot show the view's point. A key applies them.
    try_instead: Mapping[str, Any] = field(default_factory=dict)
    # Names in `readout` that the app shows only on the details page. Lessons can still use them.
    on_request: Sequence[str] = ()
    corrected: bool = False  # as in Result, for this picture's read-out


@dataclass(frozen=True)
class Companion(Generic[P, D]):
    """Describe a second chart that shares a view's cursor.

    A wide window shows it beside the view. In a narrow window, a key swaps the two.
    """

    label: str  # what it shows, in a word or two, for the footer
    # Called like `View.draw`, but only when the chart is on screen. It returns None if there is none.
    draw: Callable[[Result[P, D], int, Context], Chart | None]
    is_cause: bool = True  # a cause is drawn left of the view's own chart, and an effect right of it


@dataclass(frozen=True)
class Animation(Generic[P, D]):
    """Describe the frames that the play key shows for a view, instead of sweeping its cursor."""

    frames: Callable[[Result[P, D]], int]  # returns the number of frames
    # Called with the cursor's index and the frame's, both from 0.
    draw: Callable[[Result[P, D], int, int, Context], Picture]


@dataclass(frozen=True)
class View(Generic[P, D]):
    """Describe one way to draw a lab's result, which the app shows as a tab."""

    name: str  # one short word, for --view and lessons
    title: str
    # Called with the cursor's index on its axis. Costly work goes through `context.cached`.
    draw: Callable[[Result[P, D], int, Context], Picture]
    cursor_axis: Callable[[Result[P, D]], CursorAxis | None] | None = None
    when: Callable[[P], bool] | None = None  # whether the view applies to these parameters
    opens_when: Callable[[P], bool] | None = None  # whether it is the default view for these parameters
    # Marks a view as costly, and gives its data as a table. Neither is computed until it is asked for.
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
    """Describe a lab: its parameters, the function that runs it, and its views."""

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
        """Return the views that apply to these parameters."""
        return [view for view in self.views if view.when is None or view.when(params)]

    def view(self, name: str | None, params: P) -> View[P, D]:
        """Return the named view, or the default view for these parameters if `name` is None.

        Raise an InputError if the view does not exist or does not apply.
        """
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
