"""Choose the views that a report shows, and render each as HTML figures, tables and an explanation."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Any

from engine.errors import InputError
from tui import labs
from tui.charts.figure import ROW_INCHES, figure_file
from tui.charts.model import Chart, Panel, TextPanel
from tui.core.context import Context
from tui.core.lab import AnyResult, Picture, View
from tui.core.messages import with_labels
from tui.core.state import State
from tui.export.report.markup import printable_lines, table, tag
from tui.formatting import printable, value_text
from tui.workspace.scene import result_and_scene

_LOW_ROW_INCHES = 2.8  # so that a printed page holds two views


@dataclass(frozen=True)
class ReportedPicture:
    """Hold one picture of a view, with its caption. If it has a chart, it has a figure number from 1."""

    picture: Picture
    caption: str
    figure_number: int | None

    @property
    def charts(self) -> list[Chart]:
        """Return the picture's panels that are charts."""
        return [panel for panel in self.picture.panels if isinstance(panel, Chart)]


@dataclass(frozen=True)
class ReportedView:
    """Hold a view and its pictures, such as one for each target. If it has none, `absence` says why."""

    view: View[Any, Any]
    pictures: Sequence[ReportedPicture]
    absence: str = ""


def reported_views(state: State, result: AnyResult, context: Context) -> list[ReportedView]:
    """Compute the pictures of the state's report, in the order in which they appear."""
    lab = labs.load(state.lab)
    current = lab.view(state.view, state.params)
    wanted = _pictures_to_draw(state, result, current)
    reported = []
    figures = 0
    for index, (name, all_changes) in enumerate(wanted.items()):
        context.progress(index / len(wanted), "drawing the report")
        pictures = []
        absence = ""
        for changes in all_changes:
            view_state = replace(state, params=state.params.changed(**changes), view=name)
            if name != current.name:
                view_state = replace(view_state, cursor=None, scale=None)
            picture, caption = _picture_and_caption(view_state, context)
            if not picture.panels:
                absence = picture.sentence
                continue
            has_figure = any(isinstance(panel, Chart) for panel in picture.panels)
            figures += has_figure
            pictures.append(ReportedPicture(picture, caption, figures if has_figure else None))
        reported.append(ReportedView(lab.view(name, state.params), pictures, absence))
    return reported


def _pictures_to_draw(
    state: State, result: AnyResult, current: View[Any, Any]
) -> dict[str, list[Mapping[str, Any]]]:
    """Return, by view name, the parameter changes that give each of the view's pictures in the report."""
    lab = labs.load(state.lab)
    views = {view.name: view for view in lab.views_for(state.params)}
    wanted: dict[str, list[Mapping[str, Any]]] = {}
    for name, changes in lab.report(result) if lab.report else [(name, {}) for name in views]:
        wanted.setdefault(name, []).append(changes)
    for name, view in views.items():
        is_asked_for = state.report.all_views or view is current
        if is_asked_for or view.report_section == "data":
            wanted.setdefault(name, [{}])
        elif view.costly_table:
            wanted.pop(name, None)
    return wanted


def _picture_and_caption(state: State, context: Context) -> tuple[Picture, str]:
    try:
        _, scene = result_and_scene(state, context)
    except InputError as error:  # one view past a limit must not cost the whole report
        return Picture([], with_labels(error.message, model=type(state.params))), ""
    scene = scene.with_labels()
    picture = replace(scene.picture, readout=scene.readout)
    # Our sentence states the finding, which a student who writes a discussion is to make for themselves.
    sentence = "" if state.report.discussion else picture.sentence
    return picture, f"{sentence} {scene.difference}".strip()


def view_html(reported: ReportedView) -> Iterator[str]:
    """Yield the HTML of a view's pictures, with its explanation under the first."""
    for index, each in enumerate(reported.pictures):
        yield from _picture_html(each)
        if index == 0 and (explanation := each.picture.explanation):
            yield tag("p", explanation.what, "aside")
            yield f'<pre class="mathematics">{escape(printable_lines(explanation.formula))}</pre>'


def _picture_html(reported: ReportedPicture) -> Iterator[str]:
    if reported.charts:
        yield _figure(reported)
    elif reported.caption:
        yield tag("p", reported.caption)
    yield from text_panels_html(reported.picture.panels)


def text_panels_html(panels: Sequence[Panel]) -> Iterator[str]:
    """Yield the title, lines and table of each panel that is not a chart."""
    for panel in panels:
        if isinstance(panel, TextPanel) and panel.title != "Notes":  # the report lists those itself
            if panel.title:
                yield tag("h4", panel.title)
            yield from (tag("p", line) for line in panel.lines)
            yield table(panel.table)


def charts_image(charts: Sequence[Chart]) -> str:
    """Draw the charts as one SVG figure, and return an `img` element that embeds it."""
    is_one_plot = len(charts) == 1 and not charts[0].square and charts[0].frameless_layer is None
    svg = figure_file(charts, "svg", row_inches=_LOW_ROW_INCHES if is_one_plot else ROW_INCHES)
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    alt = escape(printable("; ".join(chart.title for chart in charts)))
    return f'<img alt="{alt}" src="{source}">'


def _figure(reported: ReportedPicture) -> str:
    number = reported.figure_number
    readout = " · ".join(f"{name} {value_text(value, 3)}" for name, value in reported.picture.readout.items())
    return (
        f'<figure id="figure-{number}">{charts_image(reported.charts)}'
        f"\n<figcaption><b>Figure {number}.</b> {tag('span', reported.caption)}"
        f"{tag('div', readout, 'aside')}</figcaption></figure>"
    )
