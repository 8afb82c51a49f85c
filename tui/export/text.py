"""A result for reading in a terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rich.color import ColorSystem

from tui import labs
from tui.charts.canvas import Row, TerminalStyle, flow, wrap
from tui.charts.model import TextPanel
from tui.charts.palette import COLOURLESS, Palette, style
from tui.charts.sheet import sheet_rows
from tui.charts.terminal import draw
from tui.core.lab import AnyResult
from tui.core.wording import with_flags
from tui.formatting import value_text
from tui.workspace.scene import Scene

MOST_ROWS = 60


@dataclass(frozen=True)
class Page:
    width: int
    look: TerminalStyle
    palette: Palette = COLOURLESS


def readout_rows(readout: Mapping[str, Any], width: int) -> list[Row]:
    return flow(
        [
            [(f"{value_text(name)} ", "axis"), (value_text(value, 3), "bold")]
            for name, value in readout.items()
        ],
        width,
    )


def findings(summary: Mapping[str, Any], notes: Sequence[str], credit: str, width: int) -> list[Row]:
    """The summary, the notes and the data's credit."""
    rows: list[Row] = [[("Summary", "bold")]]
    margin = max(map(len, summary), default=0) + 4
    for name, value in summary.items():
        first, *rest = wrap(value_text(value, 7), width - margin) or [[]]
        rows += [[(f"  {name}".ljust(margin), "axis"), *first], *([(" " * margin, ""), *row] for row in rest)]
    if notes:
        rows += [[], [("Notes", "bold")]]
    for note in notes:
        rows += [
            [("    " if index else "  - ", "axis"), *row]
            for index, row in enumerate(wrap(with_flags(note), width - 4))
        ]
    return [*rows, [], *wrap(f"Data: {credit}", width, "axis")] if credit else rows


def as_text(result: AnyResult, scene: Scene, table: str | None, page: Page) -> str:
    picture, width = scene.picture, page.width
    rows = draw(picture.panels, width, max(24, 11 * len(picture.panels)), page.look).rows
    rows += [
        [],
        *readout_rows(picture.readout, width),
        *wrap(with_flags(picture.sentence), width),
        *wrap(scene.difference, width),
    ]
    for name in [table] if table else result.main_tables or list(result.tables)[:1]:
        rows += [[], *sheet_rows(TextPanel(f"Table {name}", result.table(name)), width, MOST_ROWS, digits=5)]
    rows += [[], *findings(scene.summary, scene.notes, scene.credit, width), []]
    views = [view.name for view in labs.load(scene.state.lab).views_for(scene.state.params)]
    rows += wrap(f"--view: {', '.join(views)}.  --table: {', '.join(result.tables)}.", width, "axis")
    return printed(rows, page)


def printed(rows: Sequence[Row], page: Page) -> str:
    def painted(text: str, name: str) -> str:
        if page.palette is COLOURLESS or not name:
            return text
        system = ColorSystem.EIGHT_BIT if page.palette.exact else ColorSystem.STANDARD
        return style(page.palette, name, filled=False).render(text, color_system=system)

    return "".join("".join(painted(*run) for run in row).rstrip() + "\n" for row in rows)
