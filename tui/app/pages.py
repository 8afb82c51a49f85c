"""The text of the pages that ?, i and c open."""

import shlex

from rich.cells import chop_cells

from tui.app.desk import Desk
from tui.app.keys import KEYS
from tui.charts.canvas import Row, wrap
from tui.core.state import arguments, command
from tui.export.text import findings, readout_rows
from tui.formatting import printable


def _section(title: str, text: str, width: int, style: str = "") -> list[Row]:
    lines = [row for line in text.splitlines() for row in wrap(line, width, style)]
    return [*wrap(title, width, "accent bold"), *lines, []] if lines else []


def _listed(entries: list[tuple[str, str]], width: int) -> list[Row]:
    margin = max(len(name) for name, _ in entries) + 2
    return [
        [(("" if index else name).ljust(margin), "bold"), *row]
        for name, text in entries
        for index, row in enumerate(wrap(text, width - margin))
    ]


def explanation(desk: Desk, guest: bool, width: int) -> list[Row]:
    place, rows = desk.place, list[Row]()
    if problem := place.refusal or place.failure:
        rows += _section("The problem", problem.message, width, "error")
    if desk.step and desk.lesson:
        text = (
            desk.step.question if desk.asking else f"{desk.step.question}\n{' '.join(desk.step.text.split())}"
        )
        rows += _section(desk.lesson.title, text, width)
    if place.scene and not desk.asking:
        picture = place.scene.picture
        if about := picture.explanation:
            rows += _section("What is plotted", about.what, width)
            rows += _section("The formula", about.formula, width, "bold")
            rows += _section("Try this", about.suggestion, width)
        rows += _section("This result", f"{picture.sentence}\n{place.scene.difference}", width)[:-1]
        rows += [*readout_rows(picture.readout, width), []]
    rows += [
        [("Parameters", "accent bold")],
        *_listed([(f.label, f.info.help) for f in desk.fields], width),
        [],
    ]
    keys = [(key.shown, key.help) for key in KEYS if key.shown and not (guest and key.writes)]
    keys = [("1 to 6", "Choose the lab"), *keys, ("ctrl+p", "Find any lab, view, lesson, data set or action")]
    return [*rows, [("Keys", "accent bold")], *_listed(keys, width)]


def information(desk: Desk, width: int) -> list[Row]:
    scene, failure = desk.place.scene, desk.place.failure
    if failure or scene is None:
        return wrap(failure.message if failure else "There is no result yet.", width)
    return findings(scene.summary, scene.notes, scene.credit, width)


def commands(desk: Desk, join: str) -> list[tuple[str, str]]:
    """What each command is for, and the command; the first is the one to copy."""
    own = [("Open this screen", command(desk.state)), ("Print it", command(desk.state, headless=True))]
    if not join:
        return own
    words = shlex.join(["run", *arguments(desk.state), "--format", "html"])
    # ssh joins its words and the server splits them again, so quotes must survive the student's shell.
    home = f"{join} {shlex.quote(words) if chr(39) in words else words} > report.html"
    return [
        ("Take it home, from your own terminal (or use --format csv)", home),
        (own[0][0] + " in your own eigenlab", own[0][1]),
    ]


def command_rows(entries: list[tuple[str, str]], width: int) -> list[Row]:
    rows: list[Row] = []
    for title, line in entries:
        rows += [
            *wrap(title, width, "accent bold"),
            *([(part, "")] for part in chop_cells(printable(line), max(width, 2))),
            [],
        ]
    return [*rows, *wrap("The first was sent to the clipboard, if your terminal allows that.", width, "axis")]
