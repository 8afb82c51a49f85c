"""Build the argument parsers. A lab's flags are generated from its declared parameters."""

import argparse
import os
import re
from pathlib import Path
from typing import Any, NoReturn, get_args

from engine.errors import InputError
from tui import labs
from tui.core.editing import display_text
from tui.core.lab import AnyLab
from tui.core.params import Field, fields
from tui.core.state import AxisScale
from tui.formatting import capitalise

FORMATS = ("text", "json", "csv", "html")


class Parser(argparse.ArgumentParser):
    """Parse arguments as argparse does, but raise an InputError for a mistake instead of exiting."""

    def __init__(self, prog: str, description: str, epilog: str = "") -> None:
        # An abbreviation that works today would break when a later flag shares its start.
        super().__init__(prog, description=description, epilog=epilog, allow_abbrev=False)
        self._negative_number_matcher = re.compile(r"^-\.?\d")  # argparse takes -1e3 for a flag

    def error(self, message: str) -> NoReturn:
        """Raise an InputError with argparse's message."""
        raise InputError(f"{capitalise(message)}. See: {self.prog} --help")


def lab_parser(lab: AnyLab, headless: bool) -> Parser:
    """Build the parser of a lab's flags: for `eigenlab run` if `headless`, and else for the app."""
    prog = _prog(lab.name, headless)
    views = "; ".join(f"{view.name}: {view.title}" for view in lab.views)
    parser = Parser(prog, capitalise(labs.LABS[lab.name]) + ".", f"Views. {views}.".replace("%", "%%"))
    positional = [f"[{name.upper()}]" for name, field in fields(lab.params).items() if field.info.positional]
    parser.usage = " ".join([prog, *positional, "[flags]"])
    group = parser.add_argument_group("parameters")
    for field in fields(lab.params).values():
        common: dict[str, Any] = {"default": argparse.SUPPRESS, "help": _help(field).replace("%", "%%")}
        if field.info.positional:
            group.add_argument(field.name, nargs="?", metavar=field.name.upper(), **common)
        elif field.kind is bool:
            # Both --NAME and --no-NAME, since a message may advise either value without knowing the default.
            flag = "--" + field.name.replace("_", "-")
            group.add_argument(flag, dest=field.name, action=argparse.BooleanOptionalAction, **common)
        else:
            many: dict[str, Any] = {"nargs": "+", "action": "extend"} if field.many else {}
            name = "|".join(field.choices) or {int: "N", float: "X"}.get(field.kind, "TEXT")
            group.add_argument(field.flag, dest=field.name, metavar=name, **many, **common)
    _add_display_flags(parser, headless)
    return parser


def lesson_parser(headless: bool) -> Parser:
    """Build the parser of the flags after a lesson's name: for `eigenlab run` if `headless`, else the app."""
    parser = Parser(_prog("LESSON", headless), "A shipped lesson, or a lesson file.")
    parser.add_argument("--step", type=int, metavar="N", help="Which step, from 1.")
    parser.add_argument("--student", metavar="NAME", help="Whose variant and answers these are.")
    # In the app nothing else is saved, so --save can mean what it does in `eigenlab answer`.
    names = ["--answers"] if headless else ["--answers", "--save"]
    parser.add_argument(*names, metavar="FILE", help="The student's answers file. Default: LESSON-NAME.json.")
    _add_display_flags(parser, headless)
    return parser


def _prog(subject: str, headless: bool) -> str:
    return f"eigenlab run {subject}" if headless else f"eigenlab {subject}"


def _help(field: Field) -> str:
    bounds = f"{capitalise(field.valid_values())}. " if field.kind in (int, float) else ""
    options = (
        f"By name: {', '.join(field.info.options)}. " if field.info.refers_to and field.info.options else ""
    )
    return f"{field.info.help} {options}{bounds}Default: {display_text(field, field.default)}."


def _add_display_flags(parser: Parser, headless: bool) -> None:
    group = parser.add_argument_group("what is shown")
    group.add_argument("--view", metavar="NAME", help="Which chart.")
    group.add_argument(
        "--cursor", metavar="VALUE", type=float, help="The cursor's value; the nearest one is taken."
    )
    group.add_argument("--scale", choices=get_args(AxisScale), help="The scale of the y axis.")
    group.add_argument(
        "--pin", nargs="*", metavar="NAME=VALUE", help="Compare with the result of these changes."
    )
    group.add_argument("--ascii", action="store_true", help="Draw without braille, blocks or box lines.")
    group.add_argument("--theme", choices=("dark", "light"), default="dark", help="The colours.")
    _add_report_flags(parser)
    if headless:
        group.add_argument("--format", choices=FORMATS, type=str.lower, help="Default: text.")
        group.add_argument("--table", metavar="NAME", help="Which table to print, or to save as CSV.")
        saves = (
            "By suffix: .html report, .png .svg .pdf figure, .csv, .json, .toml lesson, "
            ".graphml .gexf graph. A whole lesson: .pdf slides, .html worksheet. May be repeated."
        )
        group.add_argument("--save", metavar="FILE", action="append", default=[], help=saves)


def _add_report_flags(parser: Parser) -> None:
    group = parser.add_argument_group("the HTML report")
    group.add_argument("--all-views", action="store_true", help="Hold every view, the costly ones too.")
    group.add_argument("--author", metavar="NAME", help="Who hands it in.")
    group.add_argument("--discussion", metavar="FILE.md", help="Your own words, in Markdown.")
    group.add_argument("--code", metavar="FILE.py", help="Your own code, which is shown and never run.")


def add_roster_flag(parser: Parser, help: str, required: bool = False) -> None:
    """Add the flag --roster, which names a file that lists the students."""
    parser.add_argument("--roster", type=path_argument, required=required, metavar="FILE", help=help)


def path_argument(name: str) -> Path:
    """Convert a flag's value to a Path, with ~ expanded. An empty value is an error."""
    if not name:  # as from an unset shell variable; Path would take it for the current folder
        raise argparse.ArgumentTypeError("an empty name is no file or folder")
    return Path(os.path.expanduser(name))
