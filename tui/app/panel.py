"""The parameter panel, as rows of text."""

from rich.cells import set_cell_size

from tui.app.desk import Desk
from tui.charts.canvas import Row, cell_len, shorten, wrap
from tui.core.editing import shown
from tui.core.params import Field
from tui.formatting import printable, value_text


def panel_rows(desk: Desk, width: int, height: int) -> list[tuple[Row, str]]:
    """Each row, with the name of the parameter that a click on it chooses."""
    problem, chosen, values = desk.place.refusal or desk.place.failure, desk.field, desk.values
    faulty = [field.name for field in desk.fields if problem and field.name in problem.fields]
    beside = chosen.name if chosen.name in faulty else next(iter(faulty), None)
    rows: list[tuple[Row, str]] = []
    focus = 0
    for field in desk.fields:
        style = "error" if field.name in faulty else ""
        rows.append(
            (
                _line(field, shown(field, getattr(values, field.name)), field is chosen, style, width),
                field.name,
            )
        )
        if problem and field.name == beside:
            rows += [
                ([("  ", ""), *row], "")
                for row in _cut(wrap(problem.message, width - 2, "error"), height // 2)
            ]
        focus = len(rows) if field is chosen else focus

    advice = (
        [] if beside else [[], *_cut(wrap(chosen.info.help, width, "axis"), max(height - len(rows) - 1, 5))]
    )
    room = max(height - len(advice), 3)
    if len(rows) > room:
        first = min(max(focus - room + 1, 0), len(rows) - room)
        more: tuple[Row, str] = ([("  …", "axis")], "")
        rows, below = rows[first : first + room], first + room < len(rows)
        rows[0], rows[-1] = more if first else rows[0], more if below else rows[-1]
    rows += [(row, "") for row in advice]
    summary = _summary(desk, width)
    if len(formula := _formula(desk, width)) + len(summary) + 2 <= height - len(rows):
        rows += [(row, "") for row in formula]
    if len(summary) + 6 <= height - len(desk.fields) and len(summary) < height - len(rows):
        rows += [([], "")] * (height - len(rows) - len(summary)) + [(row, "") for row in summary]
    return rows[:height]


def _line(field: Field, value: str, chosen: bool, style: str, width: int) -> Row:
    value = printable(value)
    label = shorten(field.label, width - 3 - (len(value) if field.choices else 5))
    room = width - 3 - cell_len(label)
    if field.info.refers_to and cell_len(value) > room:
        value = value.replace("\\", "/").rpartition("/")[2]  # the end of a path says most
    value = shorten(value, room)
    left = set_cell_size(("> " if chosen else "  ") + label, width - cell_len(value))
    if chosen:
        return [(left + value, f"{style or 'accent'} reverse bold")]
    return [(left, style), (value, f"{style} bold")]


def _cut(rows: list[Row], most: int) -> list[Row]:
    return rows if len(rows) <= most else [*rows[: most - 1], [("… (? has the rest)", rows[0][0][1])]]


def _formula(desk: Desk, width: int) -> list[Row]:
    scene = desk.place.scene
    about = scene.picture.explanation if scene and not (desk.place.failure or desk.lesson) else None
    if about is None or width < 30:
        return []
    lines = [row for line in about.formula.splitlines() for row in wrap(line, width)]
    return [
        [],
        [("The formula (?)", "axis underline")],
        *lines,
        [],
        [("Try this", "axis underline")],
        *wrap(about.suggestion, width),
    ]


def _summary(desk: Desk, width: int) -> list[Row]:
    scene = desk.place.scene
    if scene is None or desk.place.failure or desk.asking:
        return []
    rows: list[Row] = [[("Summary (i)", "axis underline")]]
    for name, value in scene.summary.items():
        if value is not None and cell_len(text := value_text(value)) + len(name) < width:
            rows.append([(name.ljust(width - cell_len(text)), "axis"), (text, "")])
    return rows
