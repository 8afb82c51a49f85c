"""A result as one HTML page that needs no other file."""

import base64
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from numbers import Number
from pathlib import PurePath
from typing import Any

from tui import __version__, labs
from tui.charts.figure import figure_file
from tui.charts.model import Chart, Columns, TextPanel
from tui.charts.sheet import length
from tui.core.context import Context
from tui.core.editing import shown
from tui.core.params import fields
from tui.core.state import State, command
from tui.formatting import value_text
from tui.workspace.scene import Scene, staged

MOST_ROWS = 100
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
    result, scene = staged(state, context)
    lab = labs.load(state.lab)
    known = {name: field for name, field in fields(lab.params).items() if field.applies(state.params)}
    subject = [getattr(state.params, name) for name, field in known.items() if field.info.positional]
    title = " ".join(["eigenlab", state.lab, *(PurePath(name).name for name in subject)])
    body = [_tag("h1", title), _tag("p", labs.LABS[state.lab].capitalize() + ".", "aside")]
    body += [_tag("p", scene.picture.sentence), _tag("h2", "Results")]
    body.append(
        _table(
            {"summary": list(result.summary), "value": [value_text(v, 7) for v in result.summary.values()]}
        )
    )
    for name in result.main_tables or list(result.tables)[:1]:
        body += [_tag("h3", f"Table {name}"), _table(result.table(name))]
    if result.notes:
        body += [_tag("h2", "Notes"), "<ul>", *(_tag("li", note) for note in result.notes), "</ul>"]

    wanted = lab.report(result) if lab.report else [(view.name, {}) for view in lab.views_for(state.params)]
    last = None
    for index, (view, changes) in enumerate(wanted):
        context.progress(index / len(wanted), "drawing the report")
        step = replace(state, params=state.params.changed(**changes), view=view)
        _, seen = staged(step if view == scene.view else replace(step, cursor=None, scale=None), context)
        if seen.picture.panels:
            body += [_tag("h2", lab.view(view, step.params).title)] * (view != last)
            body += _section(seen, explained=view != last)
            last = view

    values = [shown(field, getattr(state.params, name)) for name, field in known.items()]
    meanings = [field.info.help for field in known.values()]
    body += [_tag("h2", "To reproduce this"), _tag("pre", command(state, headless=True) + " --format html")]
    body.append(_table({"parameter": list(known), "value": values, "meaning": meanings}))
    body += [_tag("p", f"Data: {result.credit}")] * bool(result.credit)
    body.append(_tag("p", f"Made with eigenlab {__version__}.", "aside"))
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'; img-src data:; '
        f"style-src 'unsafe-inline'\">{_tag('title', title)}<style>{_STYLE}</style>"
    )
    return "\n".join(
        ["<!doctype html>", '<html lang="en">', f"<head>{head}</head>", "<body>", *body, "</body></html>\n"]
    )


def _section(scene: Scene, explained: bool) -> Iterator[str]:
    picture = scene.picture
    caption = f"{picture.sentence} {scene.difference}".strip()
    if charts := [panel for panel in picture.panels if isinstance(panel, Chart)]:
        image = base64.b64encode(figure_file(charts, "svg")).decode()
        alt = escape(value_text("; ".join(chart.title for chart in charts)))
        yield f'<figure><img alt="{alt}" src="data:image/svg+xml;base64,{image}">'
        yield _tag("figcaption", caption) + "</figure>"
    else:
        yield _tag("p", caption)
    for sheet in picture.panels:
        if isinstance(sheet, TextPanel):
            yield from (
                _tag("h3", sheet.title),
                *(_tag("p", line) for line in sheet.lines),
                _table(sheet.table),
            )
    if explained and picture.explanation:
        yield _tag("p", picture.explanation.what, "aside")
        yield (
            "<pre>"
            + "\n".join(escape(value_text(line)) for line in picture.explanation.formula.splitlines())
            + "</pre>"
        )


def _tag(name: str, value: Any, kind: str = "") -> str:
    return f"<{name}{f' class={kind}' if kind else ''}>{escape(value_text(value, 5))}</{name}>"


def _table(table: Columns) -> str:
    columns = [column[:MOST_ROWS] for column in table.values()]
    kinds = ["number" if any(isinstance(value, Number) for value in column) else "" for column in columns]
    rows = [
        "<tr>"
        + "".join(_tag("td" if index else "th", *pair) for pair in zip(row, kinds, strict=True))
        + "</tr>"
        for index, row in enumerate([list(table), *zip(*columns, strict=False)])
    ]
    more = length(table) - MOST_ROWS
    rest = _tag("p", f"… and {more:,} more rows, in the CSV and JSON.", "aside") if more > 0 else ""
    return "<div class=wide><table>\n" + "\n".join(rows) + "\n</table></div>" + rest
