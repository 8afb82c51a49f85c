"""The table `chart`, which every lab has: the numbers that the chosen view draws."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from tui.charts.model import Chart, Columns, Panel
from tui.charts.tables import series_of
from tui.core.context import Context
from tui.core.lab import AnyResult
from tui.core.state import State
from tui.workspace.scene import result_and_scene, result_of

CHART_TABLE = "chart"


def result_with_chart_table(state: State, context: Context) -> AnyResult:
    """The state's result, with the table `chart` after its own. The view is drawn only if that is read."""
    result = result_of(state.lab, state.params, context)

    def table() -> Columns:
        _, scene = result_and_scene(state, context)
        rows = list(_rows(scene.picture.panels))
        return {
            name: [row[index] for row in rows] for index, name in enumerate(("panel", "series", "x", "y"))
        }

    return replace(result, tables={**result.tables, CHART_TABLE: table})


def _rows(panels: Sequence[Panel]) -> Iterator[tuple[str, str, Any, Any]]:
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
