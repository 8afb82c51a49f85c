"""Hold a lab's result for a Python program, and display it at a prompt or in a notebook."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from engine.errors import Caution, InputError
from engine.printing import with_notes
from tui import labs
from tui.charts.model import Chart, TextPanel
from tui.core.context import Context
from tui.core.lab import AnyResult
from tui.core.messages import warnings_first
from tui.core.state import State
from tui.export.json_csv import to_builtin
from tui.export.report.markup import table, tag
from tui.export.view_tables import result_with_view_tables
from tui.formatting import printable, value_text
from tui.workspace.scene import Scene, result_and_scene

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Arrays = dict[str, NDArray[Any]]


class Tables(Mapping[str, Arrays]):
    """Map names to a result's tables, computing each when it is read.

    The costly tables and `chart` can be read by name, but are not listed, as JSON does not list them.
    """

    def __init__(self, result: AnyResult) -> None:
        self._result = result
        self._listed = [name for name in result.tables if name not in result.on_request]

    def __getitem__(self, name: str) -> Arrays:
        if name not in self:
            raise KeyError(f"There is no table {name!r}. Choose from: {', '.join(self._result.tables)}.")
        return {column: _array(cells) for column, cells in self._result.table(name).items()}

    def __contains__(self, name: object) -> bool:
        return name in self._result.tables

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed)

    def __len__(self) -> int:
        return len(self._listed)

    def __repr__(self) -> str:
        on_request = [name for name in self._result.tables if name not in self._listed]
        return f"<Tables {', '.join(self._listed)}; on request {', '.join(on_request)}>"


class LabResult:
    """Hold what `tui.run` found, and draw its views.

    Attributes
    ----------
    summary : dict
        The lab's summary, as in its JSON.
    tables : mapping
        The lab's tables, as in its JSON. Each maps a column's name to an array, and so goes into a pandas
        or polars `DataFrame` as it is. A table that JSON has only on request, such as `learning` or `chart`,
        is computed when it is read by name.
    notes : list of str
        What was dropped, guessed or is in doubt, with the warnings first. Parameters are named as keywords.
    sentence : str
        What the app says under the chart.
    params : dict
        Every parameter, with its default where none was given.
    views : list of str
        The names that `view` can take with these parameters.
    credit : str or None
        Whose data this is.

    Methods
    -------
    figure
    """

    def __init__(self, state: State, context: Context) -> None:
        self._state = state
        self._context = context
        lab = labs.load(state.lab)
        lab.view(state.view, state.params)  # a wrong view is refused before any work
        result = result_with_view_tables(state, context)
        self.summary: dict[str, Any] = to_builtin(result.summary)
        self.tables = Tables(result)
        self.notes = warnings_first(result.notes)
        self.params: dict[str, Any] = to_builtin(state.params.model_dump())
        self.views = [view.name for view in lab.views_for(state.params)]
        self.credit = result.credit or None

    @property
    def sentence(self) -> str:
        """Return the sentence that the app shows under the chart."""
        return str(self._scene.picture.sentence)

    def figure(self, view: str | None = None) -> "Figure":
        """Draw a view, by default the one on show, and return it as a new matplotlib Figure.

        Its `axes` are the charts from left to right, a companion chart included, in the data's own units.
        Save it with `savefig`. It is not registered with pyplot, and a notebook shows it when it ends a cell.
        """
        from tui.notebook.figure import notebook_figure  # matplotlib is slow to load

        scene = self._scene if view in (None, self._state.view) else self._scene_of(view)
        if not scene.picture.panels:
            raise InputError(f"There is no figure of {scene.view}: {scene.picture.sentence}", "view")
        return notebook_figure(scene.all_panels)

    def __repr__(self) -> str:
        width = max(map(len, self.summary), default=0)
        summary = [f"  {name:{width}}  {value_text(value)}" for name, value in self.summary.items()]
        names = f"tables: {', '.join(self.tables)}\nviews: {', '.join(self.views)}"
        return with_notes([f"{self._state.lab}: {self._caption}", *summary, names], self.notes)

    def _repr_html_(self) -> str:
        """Return the chart, the sentence and the warnings, with the summary and other notes folded away."""
        parts = [*self._chart_html(), f"<p><b>{escape(printable(self._caption))}</b></p>"]
        for panel in self._scene.picture.panels:
            if isinstance(panel, TextPanel) and panel.title != "Notes":  # the notes follow
                parts += [
                    tag("h4", panel.title),
                    *(tag("p", line) for line in panel.lines),
                    table(panel.table),
                ]
        warnings = [note for note in self.notes if isinstance(note, Caution)]
        summary = {"name": list(self.summary), "value": list(self.summary.values())}
        names = f"Tables: {', '.join(self.tables)}. Views: {', '.join(self.views)}."
        parts += [
            _list_html(warnings),
            "<details><summary>Summary and notes</summary>",
            table(summary),
            _list_html(self.notes[len(warnings) :]),
            tag("p", names),
            "</details>",
        ]
        if self.credit:
            parts.append(tag("small", f"Data: {self.credit}"))
        # Jupyter would otherwise typeset any text between two dollar signs in a column's name.
        return '<div class="tex2jax_ignore mathjax_ignore">' + "\n".join(parts) + "</div>"

    def _chart_html(self) -> Iterator[str]:
        from tui.notebook.figure import notebook_figure

        if charts := [panel for panel in self._scene.all_panels if isinstance(panel, Chart)]:
            image, size = notebook_figure(charts)._repr_png_()
            source = f"data:image/png;base64,{base64.b64encode(image).decode()}"
            alt = escape(printable("; ".join(chart.title for chart in charts)))
            width = size["width"]
            yield f'<img alt="{alt}" width="{width}" src="{source}">'

    @property
    def _caption(self) -> str:
        return f"{self.sentence} {self._scene.difference}".strip()

    @cached_property
    def _scene(self) -> Scene:
        return result_and_scene(self._state, self._context, companion=True)[1]

    def _scene_of(self, view: str | None) -> Scene:
        """Return the scene of the named view. The given cursor and scale apply only to the original view."""
        if view == labs.load(self._state.lab).view(self._state.view, self._state.params).name:
            return self._scene
        state = replace(self._state, view=view, cursor=None, scale=None)
        return result_and_scene(state, self._context, companion=True)[1]


def _array(cells: Any) -> NDArray[Any]:
    """Return a copy of a column as a flat array, in which a gap among numbers is NaN."""
    if isinstance(cells, range) or (isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf"):
        return np.array(cells)
    items = to_builtin(cells)
    known = [item for item in items if item is not None]
    if all(isinstance(item, int | float) for item in known):
        return np.array(list(cells), None if len(known) == len(items) else float)
    if len(set(map(type, known))) > 1:  # polars refuses a column of both names and numbers
        items = [None if item is None else str(item) for item in items]
    return np.fromiter(items, object, len(items))


def _list_html(notes: Sequence[str]) -> str:
    return f"<ul>{''.join(tag('li', note) for note in notes)}</ul>" if notes else ""
