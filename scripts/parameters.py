"""Writes the manual's tables of parameters from their declarations.

The table follows a line `<!-- parameters LAB -->`. With `graph` for LAB it has the parameters that the graph
labs share, and their own tables then have only what they add or change.
"""

import re

from tui import labs
from tui.core.editing import shown
from tui.core.params import Field, fields
from tui.labs.graph.params import GraphParams

TABLE = re.compile(r"^(<!-- parameters (\w+) -->\n)(?:\n(?:\|.*\n)+)?", re.M)
HEADER = ["flag", "in the app", "meaning", "values", "default"]


def with_parameter_tables(page: str) -> str:
    """The page with its tables of parameters written anew."""
    return TABLE.sub(lambda match: f"{match[1]}\n{_table(match[2])}", page)


def _table(name: str) -> str:
    shared = [_row(field) for field in fields(GraphParams).values()]
    if name == "graph":
        rows = shared
    else:
        model = labs.load(name).params
        rows = [_row(field) for field in fields(model).values()]
        if issubclass(model, GraphParams):
            rows = [row for row in rows if row not in shared]
    return "".join(f"| {' | '.join(row)} |\n" for row in [HEADER, ["---"] * len(HEADER), *rows])


def _row(field: Field) -> list[str]:
    flag = field.name.upper() if field.info.positional else field.flag
    meaning = f"{field.info.help} The flag turns this off." if field.default is True else field.info.help
    default = "" if field.kind is bool and not field.optional else shown(field, field.default)
    return [f"`{flag}`", _escaped(field.label), _escaped(meaning), _values(field), default]


def _values(field: Field) -> str:
    if field.kind is bool and field.optional:
        return f"on, or off with `--no-{field.flag[2:]}`"
    names = field.choices or (() if field.info.positional else field.info.options)
    values = ", ".join(f"`{name}`" for name in names)
    if field.info.low is not None and field.info.high is not None:
        values = f"{_number(field.info.low)} to {_number(field.info.high)}"
    if field.many:
        return f"a list: {values}" if values else "a list"
    return values


def _number(value: float) -> str:
    return f"{value:,.10g}".replace("e+", "e").replace("e-0", "e-")


def _escaped(text: str) -> str:
    return re.sub(r"([*|])", r"\\\1", text)
