"""A result as one HTML page that needs no other file."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from html import escape
from pathlib import PurePath
from typing import Any

from tui import __version__, labs
from tui.charts.figure import figure_file
from tui.charts.model import Chart, Columns, TextPanel
from tui.charts.tables import is_numeric, omitted_rows
from tui.core.context import Context
from tui.core.editing import shown
from tui.core.lab import AnyResult
from tui.core.params import Field, fields
from tui.core.state import State, command
from tui.formatting import printable, value_text
from tui.workspace.scene import Scene, result_and_scene

MAX_ROWS = 100
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 58rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { margin-bottom: 0 } h2 { margin-top: 2rem; border-bottom: 1px solid #ddd }
figure { margin: 1rem 0; break-inside: avoid } img { max-width: 100% }
.wide { overflow-x: auto } table { border-collapse: collapse; font-size: .9rem; margin: .5rem 0 }
th, td { padding: .15rem .6rem; border-bottom: 1px solid #e4e4e4; text-align: left }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
pre { background: #f4f4f4; padding: .6rem; white-space: pre-wrap } .aside { color: #585858; font-size: .9rem }
"""


def as_html(state: State, context: Context) -> str:
    """The report: the results and notes, each view with its explanation, and how to reproduce them."""
    result, scene = result_and_scene(state, context)
    scene = scene.with_labels()
    parameters = [field for field in fields(type(state.params)).values() if field.applies(state.params)]
    sources = [
        PurePath(getattr(state.params, field.name)).name for field in parameters if field.info.positional
    ]
    title = " ".join(["eigenlab", state.lab, *sources])
    head = [
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        _tag("title", title),
        f"<style>{_STYLE}</style>",
    ]
    body = [
        _tag("h1", title),
        _tag("p", labs.LABS[state.lab].capitalize() + ".", "aside"),
        *_results(result, scene),
        *_views(result, scene, context),
        *_reproduction(state, parameters, result.credit),
    ]
    page = [
        "<!doctype html>",
        '<html lang="en">',
        "<head>",
        *head,
        "</head>",
        "<body>",
        *body,
        "</body></html>",
    ]
    return "\n".join(page) + "\n"


def _results(result: AnyResult, scene: Scene) -> Iterator[str]:
    yield _tag("p", scene.picture.sentence)
    yield _tag("h2", "Results")
    labels = [label for label, _ in scene.summary]
    yield _table({"summary": labels, "value": [value_text(value, 7) for _, value in scene.summary]})
    for name in result.main_tables or list(result.tables)[:1]:
        table = result.table(name)
        label = result.label(name)
        yield _tag("h3", label[:1].upper() + label[1:])
        yield _table(table, headings=[result.label(column) for column in table])
    if scene.notes:
        yield _tag("h2", "Notes")
        yield from ("<ul>", *(_tag("li", note) for note in scene.notes), "</ul>")


def _views(result: AnyResult, scene: Scene, context: Context) -> Iterator[str]:
    state = scene.state
    lab = labs.load(state.lab)
    wanted = lab.report(result) if lab.report else [(view.name, {}) for view in lab.views_for(state.params)]
    previous = None
    for index, (view, changes) in enumerate(wanted):
        context.progress(index / len(wanted), "drawing the report")
        view_state = replace(state, params=state.params.changed(**changes), view=view)
        if view != scene.view:
            view_state = replace(view_state, cursor=None, scale=None)
        _, view_scene = result_and_scene(view_state, context)
        if not view_scene.picture.panels:
            continue
        if view != previous:
            yield _tag("h2", lab.view(view, view_state.params).title)
        yield from _picture(view_scene.with_labels(), explained=view != previous)
        previous = view


def _picture(scene: Scene, explained: bool) -> Iterator[str]:
    picture = scene.picture
    caption = f"{picture.sentence} {scene.difference}".strip()
    if charts := [panel for panel in picture.panels if isinstance(panel, Chart)]:
        image = base64.b64encode(figure_file(charts, "svg")).decode()
        alt = escape(printable("; ".join(chart.title for chart in charts)))
        yield f'<figure><img alt="{alt}" src="data:image/svg+xml;base64,{image}">'
        yield _tag("figcaption", caption) + "</figure>"
    else:
        yield _tag("p", caption)
    for panel in picture.panels:
        if isinstance(panel, TextPanel):
            yield _tag("h3", panel.title)
            yield from (_tag("p", line) for line in panel.lines)
            yield _table(panel.table)
    if explained and picture.explanation:
        yield _tag("p", picture.explanation.what, "aside")
        lines = [escape(printable(line)) for line in picture.explanation.formula.splitlines()]
        yield "<pre>" + "\n".join(lines) + "</pre>"


def _reproduction(state: State, parameters: Sequence[Field], credit: str) -> Iterator[str]:
    yield _tag("h2", "To reproduce this")
    yield _tag("pre", command(state, headless=True) + " --format html")
    yield _table(
        {
            "parameter": [field.label for field in parameters],
            "value": [shown(field, getattr(state.params, field.name)) for field in parameters],
            "meaning": [field.info.help for field in parameters],
        }
    )
    if credit:
        yield _tag("p", f"Data: {credit}")
    yield _tag("p", f"Made with eigenlab {__version__}.", "aside")


def _tag(name: str, value: Any, kind: str = "") -> str:
    attribute = f" class={kind}" if kind else ""
    return f"<{name}{attribute}>{escape(value_text(value, 5))}</{name}>"


def _table(table: Columns, headings: Sequence[str] = ()) -> str:
    columns = [column[:MAX_ROWS] for column in table.values()]
    kinds = ["number" if is_numeric(column) else "" for column in columns]

    def row(tag: str, values: Iterable[Any]) -> str:
        return (
            "<tr>"
            + "".join(_tag(tag, value, kind) for value, kind in zip(values, kinds, strict=True))
            + "</tr>"
        )

    rows = [row("th", headings or table), *(row("td", values) for values in zip(*columns, strict=False))]
    omitted = omitted_rows(table, MAX_ROWS)
    return (
        "<div class=wide><table>\n"
        + "\n".join(rows)
        + "\n</table></div>"
        + (omitted and _tag("p", omitted, "aside"))
    )
