"""The read-only dialogs: the view's explanation (?), the result's details (i) and the command (c)."""

import shlex
from collections.abc import Iterable, Iterator
from functools import partial

from rich.table import Table
from rich.text import Text
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from engine.errors import Caution
from tui import labs
from tui.app.controller import Controller
from tui.app.keys import KEYS, MOUSE
from tui.app.screens.dialogs import TextDialog
from tui.app.widgets.base import paragraph
from tui.app.widgets.lesson import WrappedRows, all_rows, caption_rows
from tui.core.command_line import shell_line, state_arguments, state_command
from tui.core.policy import Policy
from tui.core.state import State
from tui.formatting import printable, value_text


def explanation_dialog(controller: Controller) -> TextDialog:
    """Return a dialog that explains the current view and lesson step, and lists the parameters and keys."""
    workspace = controller.workspace
    parts: list[Widget] = []
    if workspace.error:
        parts += _section("The problem", controller.label_parameters(workspace.error.message), "$error")
    if (lesson := workspace.lesson) is not None:
        parts += [_heading(lesson.title), WrappedRows(partial(all_rows, workspace, lesson))]
    elif (caption := workspace.caption) is not None:
        parts += [_heading(caption.heading), WrappedRows(partial(caption_rows, caption))]
    if workspace.current.scene and workspace.shows_result:
        scene = workspace.current.scene
        if explanation := scene.picture.explanation:
            parts += _section("What is plotted", explanation.what)
            parts += _section("The formula", explanation.formula, "bold")
            parts += _section("Try this", explanation.suggestion)
        parts += _section("This result", f"{scene.picture.sentence}\n{scene.difference}")
        parts.append(_listing((name, value_text(value, 3)) for name, value in scene.picture.readout.items()))
    parts += [_heading("Parameters"), _listing((field.label, field.info.help) for field in workspace.fields)]
    keys = [
        (key.shown, key.help) for key in KEYS if key.shown and (controller.policy.may_write or not key.writes)
    ]
    parts += [_heading("Keys"), _listing([(f"1 to {len(labs.LABS)}", "Choose the lab"), *keys])]
    parts += [_heading("Mouse"), _listing(MOUSE.items())]
    return TextDialog(workspace.view.title, parts)


def details_dialog(controller: Controller) -> TextDialog:
    """Return a dialog with the result's warnings, its summary values, the lab's remarks and the data's
    credit.
    """
    scene, failure = controller.workspace.current.scene, controller.workspace.current.failure
    if controller.workspace.hides_result:
        return message_dialog("This result", "It is hidden until you have made your prediction.")
    if failure or scene is None:
        return message_dialog(
            "This result",
            controller.label_parameters(failure.message) if failure else "There is no result yet.",
        )

    def notes(title: str, warning: bool) -> list[Static]:
        chosen = [note for note in scene.notes if isinstance(note, Caution) == warning]
        return [_heading(title), _listing(("-", note) for note in chosen)] if chosen else []

    summary = _listing((label, value_text(value, 7)) for label, value in scene.summary)
    parts = [*notes("Warnings", warning=True), _heading("Summary"), summary, *notes("Notes", warning=False)]
    values = scene.picture.readout
    if extras := [(name, value_text(values[name])) for name in scene.picture.on_request if name in values]:
        parts += [_heading("At the cursor"), _listing(extras)]
    return TextDialog("This result", [*parts, *_section("Data", scene.credit)])


def reproducing_commands(state: State, policy: Policy, join_command: str) -> dict[str, str]:
    """Return the shell commands that reproduce a state, keyed by their purpose. The first is the one to copy.

    `join_command` is the ssh command that reaches the class server, or empty outside a class.
    """
    if policy.in_browser:
        return {
            "Open this screen in your own eigenlab": state_command(state),
            "Print it there": state_command(state, headless=True),
        }
    if not join_command:
        return {"Open this screen": state_command(state), "Print it": state_command(state, headless=True)}
    words = ["run", *state_arguments(state), "--format", "html"]
    # ssh joins its words and the server splits them again, so quotes must survive the student's shell.
    remote = shell_line(words) if shell_line(words) == " ".join(words) else shell_line([shlex.join(words)])
    take_home = f"{join_command} {remote} > report.html"
    return {
        "Take it home, from your own terminal (or use --format csv)": take_home,
        "Open this screen in your own eigenlab": state_command(state),
    }


def command_dialog(commands_by_purpose: dict[str, str], policy: Policy) -> TextDialog:
    """Return a dialog that lists the commands. It has no side borders, so the mouse can select them
    cleanly.
    """
    parts = [
        part for purpose, line in commands_by_purpose.items() for part in _section(purpose, printable(line))
    ]
    host = "browser" if policy.in_browser else "terminal"
    parts.append(Static(f"The first was sent to the clipboard, if your {host} allows that.", classes="aside"))
    return TextDialog("The command for this screen", parts, classes="-selectable")


def message_dialog(title: str, message: str) -> TextDialog:
    """Return a dialog that shows one paragraph."""
    return TextDialog(title, [Static(paragraph(message))])


def _heading(title: str) -> Static:
    return Static(paragraph(title), classes="heading")


def _section(title: str, text: str, style: str = "") -> Iterator[Static]:
    """Yield a heading and the lines of `text`, or nothing if `text` is empty."""
    if lines := [paragraph(line, style) for line in text.splitlines() if line]:
        yield _heading(title)
        yield Static(Content("\n").join(lines))


def _listing(entries: Iterable[tuple[str, str]]) -> Static:
    """Return a two-column table of (name, text) pairs, in which the texts wrap."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for name, text in entries:
        grid.add_row(Text(printable(name)), Text(printable(text)))
    return Static(grid)
