"""Format a result as text for a terminal."""

import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rich.color import ColorSystem

from tui import labs
from tui.charts.model import TextPanel
from tui.charts.palette import COLOURLESS, Palette, palette_for, rich_style
from tui.charts.tables import panel_rows
from tui.charts.terminal import TerminalStyle, draw
from tui.charts.text import TextRow, cell_width, flowed, padded, wrapped
from tui.core.lab import AnyResult
from tui.core.messages import suggestion, with_flags
from tui.formatting import value_text
from tui.workspace.scene import Scene

MAX_ROWS = 60


@dataclass(frozen=True)
class TerminalPage:
    """Describe the output terminal: its width, the characters that it can draw, and its colours."""

    width: int
    terminal: TerminalStyle
    palette: Palette = COLOURLESS


def terminal_page(theme: str = "dark", ascii: bool = False) -> TerminalPage:
    """Describe standard output: from 40 to 140 columns wide, and without colour if it is piped.

    `theme` is "dark" or "light". With `ascii`, charts use no braille, block or box characters.
    """
    palette = palette_for(theme) if sys.stdout.isatty() else COLOURLESS
    width = min(max(shutil.get_terminal_size((100, 24)).columns, 40), 140)
    return TerminalPage(width, TerminalStyle(ascii=ascii, shapes=not palette.exact), palette)


def result_text(result: AnyResult, scene: Scene, table: str | None, page: TerminalPage) -> str:
    """Return a result as text: its chart, read-out, sentence, tables, summary and notes.

    `table` names the table to show in place of the main tables.
    """
    scene = scene.map_text(with_flags)
    picture, width = scene.picture, page.width
    height = max(24, 11 * len(picture.panels))
    rows = draw(scene.panels_for(width, 0), width, height, page.terminal).rows  # no graph above a table
    rows += [[], *readout_rows(scene.readout, width)]
    rows += wrapped(picture.sentence, width)
    if picture.try_instead:
        rows += wrapped(f"Try: {with_flags(suggestion(picture.try_instead, separator=' '))}", width)
    rows += wrapped(scene.difference, width)
    for name in [table] if table else result.main_tables or list(result.tables)[:1]:
        rows += [[], *panel_rows(TextPanel(f"Table {name}", result.table(name)), width, MAX_ROWS, digits=5)]
    rows += [[], *_summary_rows(scene, width), *_note_rows(scene, width), []]
    views = [view.name for view in labs.load(scene.state.lab).views_for(scene.state.params)]
    rows += wrapped(f"--view: {', '.join(views)}.  --table: {', '.join(result.tables)}.", width, "axis")
    return rows_to_text(rows, page)


def readout_rows(readout: Mapping[str, Any], width: int) -> list[TextRow]:
    """Lay out the chart's values at the cursor as name and value pairs, with as many in each row as fit."""
    items = [
        [(f"{value_text(name)} ", "axis"), (value_text(value, 3), "bold")] for name, value in readout.items()
    ]
    return flowed(items, width)


def hanging_rows(head: str, text: str, width: int, style: str = "", *, head_style: str = "") -> list[TextRow]:
    """Wrap `text` with a hanging indent: `head` starts the first row, and later rows are indented as far."""
    margin = cell_width(head)
    rows = wrapped(text, width - margin, style) or [[]]
    return [padded([("" if index else head, head_style)], margin) + row for index, row in enumerate(rows)]


def rows_to_text(rows: Sequence[TextRow], page: TerminalPage) -> str:
    """Join styled rows into a string, with ANSI colour codes if the page has colour."""
    system = ColorSystem.EIGHT_BIT if page.palette.exact else ColorSystem.STANDARD

    def coloured(text: str, style: str) -> str:
        if page.palette is COLOURLESS or not style:
            return text
        return rich_style(page.palette, style).render(text, color_system=system)

    return "".join("".join(coloured(*run) for run in row).rstrip() + "\n" for row in rows)


def _summary_rows(scene: Scene, width: int) -> list[TextRow]:
    rows: list[TextRow] = [[("Summary", "bold")]]
    longest = max((cell_width(label) for label, _ in scene.summary), default=0)
    for label, value in scene.summary:
        gap = " " * (longest - cell_width(label) + 2)
        rows += hanging_rows(f"  {label}{gap}", value_text(value, 7), width, head_style="axis")
    return rows


def _note_rows(scene: Scene, width: int) -> list[TextRow]:
    rows: list[TextRow] = [[], [("Notes", "bold")]] if scene.notes else []
    for note in scene.notes:
        rows += hanging_rows("  - ", note, width, head_style="axis")
    if scene.credit:
        rows += [[], *wrapped(f"Data: {scene.credit}", width, "axis")]
    return rows
