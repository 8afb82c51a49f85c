"""Add the views' tables to a result: the table of each costly view, and `chart`, the chosen view's data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from tui import labs
from tui.charts.model import Chart, Columns, Panel
from tui.charts.tables import series_of
from tui.core.context import Context
from tui.core.lab import AnyResult
from tui.core.state import State
from tui.workspace.scene import result_and_scene, run_lab

CHART_TABLE = "chart"


def result_with_view_tables(state: State, context: Context) -> AnyResult:
    """Return the state's result plus lazy tables: each view's `costly_table`, and the chart's points."""
    result = run_lab(state.lab, state.params, context)

    def table() -> Columns:
        _, scene = result_and_scene(state, context)
        rows = list(_rows(scene.picture.panels))
        return {
            name: [row[index] for row in rows] for index, name in enumerate(("panel", "series", "x", "y"))
        }

    lab = labs.load(state.lab)
    costly = {
        view.name: partial(view.costly_table, result, context)
        for view in lab.views_for(state.params)
        if view.costly_table
    }
    result = replace(result, tables={**result.tables, **costly, CHART_TABLE: table})
    unasked = [name for name in costly if name != state.view]
    if state.report.all_views:
        return replace(result, on_request=[CHART_TABLE], if_possible=unasked)
    return replace(result, on_request=[*unasked, CHART_TABLE])


def _rows(panels: Sequence[Panel]) -> Iterator[tuple[str, str, Any, Any]]:
    """Yield (panel title, series, x, y) for every point of the charts and every cell of the tables."""
    for panel in panels:
        if isinstance(panel, Chart):
            for series in series_of(panel):
                yield from (
                    (panel.title, series.label, x, y) for x, y in zip(series.x, series.y, strict=True)
                )
        elif panel.table:
            (_, keys), *columns = panel.table.items()
            for heading, values in columns:
                yield from ((panel.title, heading, x, y) for x, y in zip(keys, values, strict=True))
