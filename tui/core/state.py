"""Define the State, the one value that says what is on screen. Undo, lessons and following all replace it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from engine.errors import InputError
from tui.core.editing import format_value, input_text, parse_input
from tui.core.params import Params, fields
from tui.core.report_options import PLAIN_REPORT, ReportOptions
from tui.core.shell import shell_line

AxisScale = Literal["linear", "log"]


@dataclass(frozen=True)
class State:
    """Hold a lab's name, its parameters, and how its result is viewed."""

    lab: str
    params: Params
    view: str | None = None  # None is the lab's first
    cursor: float | None = None  # None rests where the view puts it, usually on the best model
    scale: AxisScale | None = None  # of the y axis; None is the view's own
    pinned: Params | None = None
    report: ReportOptions = PLAIN_REPORT


def differences(params: Params, other: Params) -> list[str]:
    """Return the names of the parameters that differ between two sets and have an effect in both."""
    return [
        name
        for name, field in fields(type(params)).items()
        if getattr(params, name) != getattr(other, name) and field.applies(params) and field.applies(other)
    ]


def pinned_from(params: Params, changes: Iterable[str]) -> Params:
    """Return `params` with each NAME=VALUE argument of --pin applied."""
    known = fields(type(params))
    values = {}
    for change in changes:
        name, equals, text = change.partition("=")
        name = name.replace("-", "_")
        if not equals or name not in known:
            raise InputError(f"--pin takes NAME=VALUE, not {change!r}. The names are: {', '.join(known)}.")
        values[name] = parse_input(known[name], text)
    return params.changed(**values)


def arguments(state: State) -> list[str]:
    """Return the arguments after `eigenlab` or `eigenlab run` that reproduce this state."""
    known = fields(type(state.params))
    first = [state.lab]
    flags = []
    for name, value in state.params.given().items():
        field = known[name]
        words = [format_value(item) for item in (value if field.many else [value])]
        if field.info.positional:
            looks_like_flag = words[0].startswith("-") and words[0] != "-"
            first.append(f"./{words[0]}" if looks_like_flag else words[0])
        elif not field.applies(state.params) and not (state.pinned and field.applies(state.pinned)):
            continue
        elif field.kind is bool:
            flags.append(("--" if value else "--no-") + name.replace("_", "-"))
        elif any(text.startswith("-") and not text[1:].isdigit() for text in words):
            flags += [f"{field.flag}={text}" for text in words]
        else:
            flags += [field.flag, *words]
    for name in ("view", "cursor", "scale"):
        if (value := getattr(state, name)) is not None:
            flags += (
                [f"--{name}={format_value(value)}"]
                if format_value(value)[0] == "-"
                else [f"--{name}", format_value(value)]
            )
    flags += state.report.flags()
    if state.pinned is not None:
        flags.append("--pin")
        differing = {name: value for name, value in state.pinned if value != getattr(state.params, name)}
        implied = state.params.changed(**differing)  # a change can reset another parameter
        for name, value in state.pinned:
            if name in differing or value != getattr(implied, name):
                flags.append(f"{name.replace('_', '-')}={input_text(known[name], value)}")
    return first + flags


def command(state: State, headless: bool = False) -> str:
    """Return the shell command that opens this state in the app, or that prints it if `headless`."""
    start = ["eigenlab", "run"] if headless else ["eigenlab"]
    return shell_line([*start, *arguments(state)])
