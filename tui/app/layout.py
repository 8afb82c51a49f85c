"""The whole screen as rows of text, with what a click on each part does. No Textual."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tui import labs
from tui.app.desk import Desk
from tui.app.keys import FOOTER, LESSON_FOOTER, Hint
from tui.app.panel import panel_rows
from tui.charts.canvas import Row, TerminalStyle, cell_len, fitted, row_width, wrap
from tui.charts.model import Chart
from tui.charts.sheet import tabulated
from tui.charts.terminal import Drawing, draw
from tui.export.text import readout_rows
from tui.workspace.scene import Scene

SMALLEST = 64, 18


@dataclass
class Display:
    """How things are shown, which is no part of the state."""

    look: TerminalStyle
    guest: bool = False
    as_table: bool = False
    zoomed: bool = False
    scroll: int = 0
    stale: bool = False
    status: Row = field(default_factory=list)
    drawn: tuple[Scene, object, Drawing] | None = None  # the last chart, and the size and look it was for


@dataclass
class Screenful:
    rows: list[Row] = field(default_factory=list)
    clicks: list[tuple[int, range, str]] = field(default_factory=list)  # row, columns, action
    chart_corner: tuple[int, int] = (0, 0)
    drawing: Drawing | None = None
    scrolls: bool = False

    def tabs(self, left: int, items: Sequence[tuple[Row, str]]) -> Row:
        """Join the items into the row that is about to be added."""
        row: Row = []
        for runs, action in items:
            start = left + row_width(row)
            self.clicks.append((len(self.rows), range(start, start + row_width(runs)), action))
            row += runs
        return row


def compose(desk: Desk, display: Display, width: int, height: int) -> Screenful:
    screen = Screenful()
    if width < SMALLEST[0] or height < SMALLEST[1]:
        message = f"This window is too small: {width}×{height}. Enlarge it to 80×24, or press q to quit."
        screen.rows = wrap(message, width)
        return screen
    below = _caption(desk, display, width, height)
    if display.zoomed:
        screen.rows = _chart(desk, display, screen, width, height - len(below) - 1)
        screen.rows += [*below, display.status or [(" z returns to the parameters", "axis")]]
        return screen

    screen.rows.append(_barred(screen.tabs(0, _lab_tabs(desk, width)), width))
    side = 22 if width < 100 else 28 if width < 150 else 38
    left, body = side + 2, height - len(below) - 2 - bool(status := display.status or _notes(desk))
    panel = panel_rows(desk, side, body)
    panel += [([], "")] * (body - len(panel))
    screen.chart_corner = left, 2
    right = [screen.tabs(left, _view_tabs(desk, width - left))]
    right += _chart(desk, display, screen, width - left, body - 1)
    for (row, name), chart in zip(panel, right, strict=True):
        screen.clicks += [(len(screen.rows), range(side), f"pick({name!r})")] * bool(name)
        screen.rows.append([*fitted(row, side), ("| " if display.look.ascii else "│ ", "edge"), *chart])
    screen.rows += below
    if status:
        screen.rows.append(screen.tabs(0, [(status, "inform")]))
    hints = [
        hint
        for hint in (LESSON_FOOTER if desk.lesson else FOOTER)
        if not (display.guest and hint[2] == "save")
    ]
    screen.rows.append(_barred(screen.tabs(0, _footer(hints, width)), width))
    return screen


def _barred(row: Row, width: int) -> Row:
    return [(text, f"{style} bar") for text, style in fitted(row, width)]


def _lab_tabs(desk: Desk, width: int) -> list[tuple[Row, str]]:
    items: list[tuple[Row, str]] = [([(" eigenlab ", "accent bold")], "find")] * (width >= 76)
    for number, name in enumerate(labs.LABS, 1):
        here = name == desk.state.lab
        runs = (
            [(f" {number} {name} ", "reverse bold")] if here else [(f" {number} ", "axis"), (f"{name} ", "")]
        )
        items.append((runs, f"visit({name!r})"))
    about = "   " + labs.LABS[desk.state.lab]
    fits = sum(row_width(runs) for runs, _ in items) + len(about) <= width
    return [*items, ([(about * fits, "axis")], "explain")]


def _view_tabs(desk: Desk, width: int) -> list[tuple[Row, str]]:
    views, current = desk.lab.views_for(desk.state.params), desk.view
    first, last, at = 0, len(views), views.index(current)

    def size() -> int:
        return sum(len(view.name) + 2 for view in views[first:last]) + (first > 0) + (last < len(views))

    while size() > width and last - first > 1:
        first, last = (first + 1, last) if at - first > last - 1 - at else (first, last - 1)
    items: list[tuple[Row, str]] = [
        ([(f" {view.name} ", "accent reverse bold" if view is current else "axis")], f"show({view.name!r})")
        for view in views[first:last]
    ]
    return [
        ([("‹" * (first > 0), "accent")], "turn(-1)"),
        *items,
        ([("›" * (last < len(views)), "accent")], "turn(1)"),
    ]


def _footer(hints: list[Hint], width: int) -> list[tuple[Row, str]]:
    while sum(len(key + word) + 3 for key, word, _, _ in hints) > width + 1:
        hints.remove(max(reversed(hints), key=lambda hint: hint[3]))
    return [([(f" {key}", "accent bold"), (f" {word} ", "")], action) for key, word, action, _ in hints]


def _notes(desk: Desk) -> Row:
    notes = desk.place.scene.notes if desk.place.scene and not desk.place.failure else ()
    if not notes or desk.asking:
        return []
    return [
        ("Note (i): " if len(notes) == 1 else f"{len(notes)} notes (i): ", "orange"),
        (" ".join(notes), "axis"),
    ]


def _caption(desk: Desk, display: Display, width: int, height: int) -> list[Row]:
    """Under the chart: the values at the cursor, the sentence, the change since pinning, the lesson."""
    scene, rows = desk.place.scene, list[Row]()
    problem = desk.place.failure
    if problem and scene and not desk.asking:
        rows += wrap(problem.message, width, "error")[:4]
    elif scene and not desk.asking:
        values = readout_rows(scene.picture.readout, width)[: 1 if desk.lesson and height < 30 else 2]
        rows += [_barred(row, width) for row in values or [[]]]
        if scene.picture.panels and not (desk.lesson and height < 30):
            rows += wrap(scene.picture.sentence, width)[:3]
        rows += wrap(scene.difference, width, "sky")[: 1 if desk.lesson and height < 30 else 2]
    if (step := desk.step) is None or desk.lesson is None:
        return rows + [[]] * (1 + -(-150 // width) - len(rows))  # a steady height keeps the chart still
    title = f" {desk.lesson.title}: step {desk.step_index + 1} of {len(desk.lesson.steps)} "
    text, most = [] if desk.asking else wrap(step.text, width), height // 4
    text = text if len(text) <= most else [*text[: most - 1], [("… (? shows the rest)", "axis")]]
    return [*rows, [(title, "accent bold reverse")], *text]


def _chart(desk: Desk, display: Display, screen: Screenful, width: int, height: int) -> list[Row]:
    scene, failure = desk.place.scene, desk.place.failure
    if desk.asking and desk.step:
        return _middle(
            width, height, (desk.step.question, "bold"), ("Decide, then press space to see.", "axis")
        )
    if scene is None:
        return _middle(width, height, (failure.message, "error") if failure else ("", ""))
    if not scene.picture.panels:
        return _middle(width, height, (scene.picture.sentence, ""))
    drawing = _remembered(
        display,
        scene,
        (width, height, display.look, display.as_table),
        lambda: _drawn(scene, display, width, height),
    )
    rows, extra = drawing.rows, len(drawing.rows) - height
    display.scroll = min(max(display.scroll, 0), extra + 1) if extra > 0 else 0
    if extra > 0:
        where = f"lines {display.scroll + 1} to {display.scroll + height - 1} of {len(rows)}: pgup, pgdn"
        rows = [*rows[display.scroll : display.scroll + height - 1], [(where, "accent")]]
    if display.stale or failure:
        rows = [[("".join(text for text, _ in row), "stale")] for row in rows]
    screen.drawing, screen.scrolls = drawing, extra > 0
    return rows + [[]] * (height - len(rows))


def _drawn(scene: Scene, display: Display, width: int, height: int) -> Drawing:
    panels = scene.picture.panels
    if display.as_table:
        panels = [
            sheet for panel in panels for sheet in (tabulated(panel) if isinstance(panel, Chart) else [panel])
        ]
    return draw(panels, width, height, display.look)


def _remembered(display: Display, scene: Scene, setting: object, make: Callable[[], Drawing]) -> Drawing:
    if display.drawn is None or display.drawn[0] is not scene or display.drawn[1] != setting:
        display.drawn = scene, setting, make()
    return display.drawn[2]


def _middle(width: int, height: int, *paragraphs: tuple[str, str]) -> list[Row]:
    lines = [row for text, style in paragraphs for row in [*wrap(text, min(width - 4, 70), style), []]]
    margin = " " * max((width - max((cell_len(row[0][0]) for row in lines if row), default=0)) // 2, 0)
    rows: list[Row] = [[]] * max((height - len(lines)) // 2, 0) + [[(margin, ""), *row] for row in lines]
    return (rows + [[]] * height)[:height]
