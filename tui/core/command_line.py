"""Write a state as a command line that can be pasted into a shell, and parse the arguments of --pin."""

import re
import shlex
import sys
from collections.abc import Iterable

from engine.errors import InputError
from tui.core.editing import format_value, input_text, parse_input
from tui.core.params import Params, fields
from tui.core.state import State

# PowerShell gives a meaning to more characters than a Unix shell does: the comma and @ among them.
_BARE = re.compile(r"[\w./:=+-][\w./:=+@-]*", re.ASCII)
_EXPANDED_IN_DOUBLE_QUOTES = re.compile(r'[$`"!“”„]|\\(\\|$)')


def shell_line(words: Iterable[str]) -> str:
    """Join arguments into one command line, quoting them where needed.

    Double quotes mean the same to Unix shells, PowerShell and cmd, so the line works in all of them. An
    argument that they cannot protect, such as one with a $, is quoted for this system's shell, which on
    Windows is PowerShell.
    """
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if _BARE.fullmatch(word):
        return word
    if not _EXPANDED_IN_DOUBLE_QUOTES.search(word):
        return f'"{word}"'
    if sys.platform != "win32":
        return shlex.quote(word)
    if not re.search(r'[$`"“”„]|\\$', word):  # Windows expands neither ! nor the \\ of a network path
        return f'"{word}"'
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def parse_pin(params: Params, changes: Iterable[str]) -> Params:
    """Return the parameters of the comparison result: `params`, with each NAME=VALUE of --pin applied."""
    known = fields(type(params))
    values = {}
    for change in changes:
        name, equals, text = change.partition("=")
        name = name.replace("-", "_")
        if not equals or name not in known:
            raise InputError(f"--pin takes NAME=VALUE, not {change!r}. The names are: {', '.join(known)}.")
        values[name] = parse_input(known[name], text)
    return params.changed(**values)


def state_arguments(state: State) -> list[str]:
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


def state_command(state: State, headless: bool = False) -> str:
    """Return the shell command that opens this state in the app, or that prints it if `headless`."""
    start = ["eigenlab", "run"] if headless else ["eigenlab"]
    return shell_line([*start, *state_arguments(state)])
