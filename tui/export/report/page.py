"""Assemble a report's sections, from the findings to the command that reproduces them."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from engine.errors import Caution
from engine.phrases import listed
from tui import __version__, labs
from tui.core.account import Account
from tui.core.command_line import state_command
from tui.core.context import Context
from tui.core.editing import display_text
from tui.core.lab import AnyResult
from tui.core.params import Field, fields
from tui.core.state import State
from tui.export.report.markup import document, table, tag
from tui.export.report.student_work import read_student_sections
from tui.export.report.views import ReportedView, reported_views, view_html
from tui.export.view_tables import CHART_TABLE, result_with_view_tables
from tui.formatting import capitalise, value_text
from tui.lessons.names import same_person
from tui.workspace.scene import Scene, result_and_scene


def report_html(state: State, context: Context) -> str:
    """Return the HTML report of a state's result, with the additions that `state.report` asks for."""
    student_sections = read_student_sections(state.report, context)  # first, to fail early
    _, scene = result_and_scene(state, context)
    scene = scene.with_labels()
    result = result_with_view_tables(state, context)
    views = reported_views(state, result, context)
    title = _title(state)
    author = _author(state.report.author, context.policy.account)
    body = [
        "<header>",
        tag("h1", title),
        tag("p", author, "author") if author else "",
        tag("p", capitalise(labs.LABS[state.lab]) + ".", "aside"),
        "</header>",
        *([] if state.report.discussion else _findings_section(scene, views)),
        *(tag("p", note, "warning") for note in scene.notes if isinstance(note, Caution)),
        *_data_section(scene, views),
        *_method_section(state, result),
        *_results_section(scene, views),
        student_sections.html,
        *_tables_section(result, views),
        *_reproduction_section(state),
    ]
    return document(f"{title}, by {author}" if author else title, body, student_sections.style)


def _author(given: str | None, account: Account | None) -> str | None:
    """Return the report's author, `given` by --author. In a class, the student's own name always appears."""
    if account is None or (given and same_person(given, account.name)):
        return given
    return f"{given} (saved by {account.name})" if given else account.name


def _parameters(state: State) -> list[Field]:
    return [field for field in fields(type(state.params)).values() if field.applies(state.params)]


def _title(state: State) -> str:
    values = dict(state.params) | state.params.shared()  # there, a graph typed as edges has no name
    subjects = [values[field.name] for field in _parameters(state) if field.info.positional]
    return " ".join(["eigenlab", state.lab, *(PurePath(subject).name for subject in subjects if subject)])


def _findings_section(scene: Scene, views: Sequence[ReportedView]) -> Iterator[str]:
    """Yield the Findings section: the captions of the chosen view and of views in the section "findings"."""
    yield tag("h2", "Findings")
    yield '<dl class="findings">'
    for reported in views:
        if reported.view.report_section != "findings" and reported.view.name != scene.view:
            continue
        if not reported.pictures and reported.view.name == scene.view:
            yield tag("dt", reported.view.title) + tag("dd", reported.absence)
        for each in reported.pictures:
            reference = ""
            if number := each.figure_number:
                subject = f", {each.charts[0].title}" if len(each.charts) == 1 else ""
                link = f'<a href="#figure-{number}">Figure {number}</a>'
                reference = f' <span class="aside">({link}{tag("span", subject)})</span>'
            yield f"<dt>{tag('span', reported.view.title)}{reference}</dt>{tag('dd', each.caption)}"
    yield "</dl>"


def _data_section(scene: Scene, views: Sequence[ReportedView]) -> Iterator[str]:
    state = scene.state
    values = [(field, getattr(state.params, field.name)) for field in _parameters(state)]
    names = [value for field, value in values if field.names_file(value)]
    yield tag("h2", "Data")
    if names:
        sources = ["standard input" if name == "-" else PurePath(name).name for name in names]
        yield tag("p", f"Read from {listed(sources)}.")
    if scene.credit:
        yield tag("p", f"Data: {scene.credit}")
    if not (names or scene.credit):
        yield tag("p", "No file was read. The data follows from the parameters below.")
    for reported in views:
        if reported.view.report_section == "data":
            yield from view_html(reported)
    if notes := [note for note in scene.notes if not isinstance(note, Caution)]:
        yield tag("h3", "Notes")
        yield from ("<ul>", *(tag("li", note) for note in notes), "</ul>")


def _method_section(state: State, result: AnyResult) -> Iterator[str]:
    lab = labs.load(state.lab)
    parameters = _parameters(state)
    yield tag("h2", "Method")
    if lab.method:
        yield from (tag("p", paragraph) for paragraph in lab.method(result))
    yield tag("p", "These are the parameters. The formulas stand under the figures that use them.")
    yield table(
        {
            "parameter": [field.label for field in parameters],
            "value": [display_text(field, getattr(state.params, field.name)) for field in parameters],
            "meaning": [field.info.help for field in parameters],
        }
    )


def _results_section(scene: Scene, views: Sequence[ReportedView]) -> Iterator[str]:
    yield tag("h2", "Results")
    labels = [label for label, _ in scene.summary]
    yield table({"summary": labels, "value": [value_text(value, 7) for _, value in scene.summary]})
    for reported in views:
        if reported.pictures and reported.view.report_section != "data":
            yield tag("h3", reported.view.title)
            yield from view_html(reported)
    absent = [reported for reported in views if not reported.pictures]
    if absent and scene.state.report.all_views:
        yield tag("h3", "Views with nothing to draw")
        yield from ("<ul>", *(tag("li", f"{each.view.name}: {each.absence}") for each in absent), "</ul>")


def _tables_section(result: AnyResult, views: Sequence[ReportedView]) -> Iterator[str]:
    """Yield the Tables section: `result.main_tables`, and the `costly_table` of each view that was drawn."""
    main = result.main_tables or [name for name in result.tables if name != CHART_TABLE][:1]
    costly = [reported.view.name for reported in views if reported.view.costly_table and reported.pictures]
    yield tag("h2", "Tables")
    for name in (*main, *costly):
        columns = result.table(name)
        yield tag("h3", capitalise(result.label(name)))
        yield table(columns, headings=[result.label(column) for column in columns])


def _reproduction_section(state: State) -> Iterator[str]:
    yield tag("h2", "To reproduce this")
    yield tag("pre", state_command(state, headless=True) + " --format html")
    yield tag("p", f"Made with eigenlab {__version__}.", "aside")
