"""Build HTML elements, tables and pages, escaping every value."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from typing import Any

from tui.charts.model import Columns
from tui.charts.tables import is_numeric, omitted_rows, row_count
from tui.formatting import printable, value_text

# Everything is escaped or embedded. Should that ever fail, the browser still runs and fetches nothing.
CONTENT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'"
MAX_ROWS = 100
_SHORT_ROWS = 15  # a table up to this long is printed on one page
# The characters across a printed page: in the usual type, and in small type.
_USUAL_WIDTH = 84
_DENSE_WIDTH = 115
_WRAPPED_WIDTH = 24  # longer text can go on several lines


@dataclass(frozen=True)
class _Column:
    heading: str
    cells: list[str]
    is_numeric: bool

    @property
    def width(self) -> int:
        longest = max(map(len, [*self.heading.split(), *self.cells]), default=0)
        return min(longest, _WRAPPED_WIDTH) + 1

    @property
    def kind(self) -> str:
        if self.is_numeric:
            return "number"
        return "brief" if all(len(cell) <= _WRAPPED_WIDTH for cell in self.cells) else ""


def tag(name: str, value: Any, kind: str = "") -> str:
    """Return the HTML element `name`, of the CSS class `kind`, holding `value` as escaped text."""
    attribute = f' class="{kind}"' if kind else ""
    return f"<{name}{attribute}>{escape(value_text(value, 5))}</{name}>"


def document(title: str, body: Iterable[str], style: str = "", *, head: str = "") -> str:
    """Return a whole HTML page. `style` is added to the reports' CSS, and `head` to the head element."""
    page = [
        "<!doctype html>",
        '<html lang="en">',
        "<head>",
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">',
        head,
        f'<meta http-equiv="Content-Security-Policy" content="{CONTENT_POLICY}">',
        '<meta http-equiv="x-dns-prefetch-control" content="off">',
        tag("title", title),
        f"<style>\n{files(__package__).joinpath('report.css').read_text('utf-8')}{style}</style>",
        "</head>",
        "<body>",
        *body,
        "</body></html>",
    ]
    return "\n".join(filter(None, page)) + "\n"


def printable_lines(text: str) -> str:
    """Replace the control characters in `text`, but keep its line breaks and indentation."""
    return "\n".join(printable(line.expandtabs(4)) for line in text.splitlines())


def table(columns: Columns, headings: Sequence[str] = ()) -> str:
    """Return a table's first MAX_ROWS rows as HTML, split by columns if it is too wide to print.

    `headings` replace the columns' names, if given.
    """
    shown = [
        _Column(heading, [value_text(value, 5) for value in values[:MAX_ROWS]], is_numeric(values[:MAX_ROWS]))
        for heading, values in zip(headings or columns, columns.values(), strict=True)
    ]
    kinds = []
    if row_count(columns) <= _SHORT_ROWS:
        kinds.append("short")
    if sum(column.width for column in shown) > _USUAL_WIDTH:
        kinds.append("dense")
    parts = [_one_table(block, " ".join(kinds)) for block in _column_groups(shown)]
    if omitted := omitted_rows(columns, MAX_ROWS):
        parts.append(tag("p", omitted, "aside"))
    return "\n".join(parts)


def _column_groups(columns: Sequence[_Column]) -> Iterator[list[_Column]]:
    """Split the columns into groups that fit a printed page, each starting with the first column."""
    if not columns:
        return
    block = [columns[0]]
    for column in columns[1:]:
        if sum(each.width for each in block) + column.width > _DENSE_WIDTH:
            yield block
            block = [columns[0]]
        block.append(column)
    yield block


def _one_table(columns: Sequence[_Column], kind: str) -> str:
    cell_kinds = [column.kind for column in columns]

    def row(name: str, texts: Sequence[str]) -> str:
        cells = [tag(name, text, cell_kind) for text, cell_kind in zip(texts, cell_kinds, strict=True)]
        return f"<tr>{''.join(cells)}</tr>"

    head = row("th", [column.heading for column in columns])
    rows = "\n".join(row("td", texts) for texts in zip(*(column.cells for column in columns), strict=False))
    return f'<div class="wide"><table class="{kind}"><thead>{head}</thead>\n{rows}\n</table></div>'
