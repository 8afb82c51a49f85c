"""Write the manual's tables of parameters from the labs' declarations.

A table follows the line `<!-- parameters LAB -->`. The name `graph` gives the parameters that the graph labs
share. Each graph lab's own table then lists only the parameters that it adds or changes.
"""

import re

from tui import labs
from tui.core.editing import display_text
from tui.core.params import Field, fields
from tui.labs.graph.params import GraphParams

TABLE = re.compile(r"^(<!-- parameters (\w+) -->\n)(?:\n(?:\|.*\n)+)?", re.M)
HEADER = ["flag", "meaning", "default"]


def with_parameter_tables(page: str) -> str:
    """Return the page's text with its tables of parameters regenerated."""
    return TABLE.sub(lambda match: f"{match[1]}\n{_table(match[2])}", page)


def _table(name: str) -> str:
    """Return the Markdown table for the lab `name`, or for the shared parameters if `name` is "graph"."""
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
    """Return a parameter's flag, description and default. Ranges are left to `--help`."""
    flag = field.name.upper() if field.info.positional else field.flag
    meaning = f"{field.info.help} The flag turns this off." if field.default is True else field.info.help
    choices = field.choices or (() if field.info.positional else field.info.options)
    if not all(re.search(rf"\b{choice}\b", meaning, re.I) for choice in choices):
        meaning += f" Choices: {', '.join(f'`{choice}`' for choice in choices)}."
    default = "" if field.kind is bool and not field.optional else display_text(field, field.default)
    return [f"`{flag}`", _escaped(meaning), default]


def _escaped(text: str) -> str:
    """Escape the characters that Markdown would read as emphasis or as a cell's border."""
    return re.sub(r"([*|])", r"\\\1", text)
