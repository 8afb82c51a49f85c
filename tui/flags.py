"""Command-line flags, which follow from a lab's declaration, and the state that they give."""

import argparse
import math
import re
from collections.abc import Sequence
from typing import Any, NoReturn, get_args

from engine.errors import InputError
from tui import labs
from tui.core.editing import shown
from tui.core.lab import AnyLab
from tui.core.params import Field, fields
from tui.core.state import AxisScale, State, pinned_from

FORMATS = ("text", "json", "csv", "html")


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str = "") -> None:
        # An abbreviation that works today would break when a later flag shares its start.
        super().__init__(prog, None, description, epilog, allow_abbrev=False)
        self._negative_number_matcher = re.compile(r"^-\.?\d")  # argparse takes -1e3 for a flag

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See: {self.prog} --help")


def lab_parser(lab: AnyLab, headless: bool) -> Parser:
    views = "; ".join(f"{view.name}: {view.title}" for view in lab.views)
    prog = f"eigenlab {'run ' * headless}{lab.name}"
    parser = Parser(prog, labs.LABS[lab.name].capitalize() + ".", f"Views. {views}.".replace("%", "%%"))
    parser.usage = " ".join(
        [prog, *(f"[{n.upper()}]" for n, f in fields(lab.params).items() if f.info.positional), "[flags]"]
    )
    group = parser.add_argument_group("parameters")
    for field in fields(lab.params).values():
        common: dict[str, Any] = {"default": argparse.SUPPRESS, "help": _help(field).replace("%", "%%")}
        if field.info.positional:
            group.add_argument(field.name, nargs="?", metavar=field.name.upper(), **common)
        elif field.kind is bool:
            group.add_argument(
                field.flag, dest=field.name, action="store_const", const=not field.default, **common
            )
        else:
            many: dict[str, Any] = {"nargs": "+", "action": "extend"} if field.many else {}
            name = "|".join(field.choices) or {int: "N", float: "X"}.get(field.kind, "TEXT")
            group.add_argument(field.flag, dest=field.name, metavar=name, **many, **common)
    add_showing(parser, headless)
    return parser


def _help(field: Field) -> str:
    if field.kind is bool:
        return ("Turn this off: " if field.default else "") + field.info.help
    bounds = f"{field.valid_values().capitalize()}. " if field.kind in (int, float) else ""
    options = (
        f"By name: {', '.join(field.info.options)}. " if field.info.refers_to and field.info.options else ""
    )
    return f"{field.info.help} {options}{bounds}Default: {shown(field, field.default)}."


def add_showing(parser: Parser, headless: bool) -> None:
    group = parser.add_argument_group("what is shown")
    group.add_argument("--view", metavar="NAME", help="Which chart.")
    group.add_argument(
        "--cursor", metavar="VALUE", type=float, help="Where on it: the nearest place is taken."
    )
    group.add_argument("--scale", choices=get_args(AxisScale), help="The scale of the y axis.")
    group.add_argument(
        "--pin", nargs="*", metavar="NAME=VALUE", help="Compare with the result of these changes."
    )
    group.add_argument("--ascii", action="store_true", help="Draw without braille, blocks or box lines.")
    group.add_argument("--theme", choices=("dark", "light"), default="dark", help="The colours.")
    if headless:
        group.add_argument("--format", choices=FORMATS, type=str.lower, help="Default: text.")
        group.add_argument("--table", metavar="NAME", help="Which table to print, or to save as CSV.")
        saves = "By suffix: .html report, .png .svg .pdf figure, .csv, .json, .toml lesson. May be repeated."
        group.add_argument("--save", metavar="FILE", action="append", default=[], help=saves)


def parse_lab(name: str, words: Sequence[str], headless: bool) -> tuple[State, argparse.Namespace, list[str]]:
    """The state, the other options, and a warning for each flag that has no effect."""
    lab = labs.load(name)
    options = lab_parser(lab, headless).parse_intermixed_args(words)
    known = fields(lab.params)
    params = lab.params.parse({name: value for name, value in vars(options).items() if name in known})
    idle = [known[n] for n in params.given() if not known[n].applies(params) and not known[n].info.positional]
    warnings = [f"{field.flag} has no effect with the other parameters as they are." for field in idle]
    return as_asked(State(name, params), options), options, warnings


def as_asked(state: State, options: argparse.Namespace) -> State:
    """`state` with the view, cursor, scale and pin of the flags."""
    if options.cursor is not None and not math.isfinite(options.cursor):
        raise InputError(f"--cursor must be a finite number, not {options.cursor}.")
    view = options.view.lower() if options.view else state.view
    labs.load(state.lab).view(view, state.params)
    cursor = state.cursor if options.cursor is None else options.cursor
    pinned = state.pinned if options.pin is None else pinned_from(state.params, options.pin)
    return State(state.lab, state.params, view, cursor, options.scale or state.scale, pinned)
