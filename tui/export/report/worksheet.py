"""Lay out a lesson as an HTML worksheet: the steps with room to answer, then the answers on a new page."""

from collections.abc import Iterator, Sequence

from tui.charts.model import Chart
from tui.export.lesson_steps import StepPage
from tui.export.lesson_text import INDENT, LIST_ITEM, points_text, question_hint, text_blocks
from tui.export.report.markup import document, tag
from tui.export.report.views import charts_image, text_panels_html
from tui.lessons import answer_parsing
from tui.lessons.questions import FilledQuestion


def worksheet_html(title: str, student: str | None, pages: Sequence[StepPage], *, keeps_layout: bool) -> str:
    """Return the worksheet as an HTML page, with the name `student` or else a blank for a name.

    `keeps_layout` says whether the text has paragraphs and lists.
    """
    body = ["<header>", tag("h1", title), tag("p", f"Name: {student or '_' * 32}", "author"), "</header>"]
    for page in pages:
        body.append(tag("h2", f"Step {page.number}"))
        if page.question is None:
            body += [*_text_html(page.text, keeps_layout), *_figure_html(page)]
        else:
            body += ["<section>", *([] if page.is_prediction else _figure_html(page))]
            body += [*_question_html(page, page.question, keeps_layout), "</section>"]
        if page.command:
            when = "Afterwards, see it with" if page.is_prediction else "To explore"
            body.append(tag("p", f"{when}: {page.command}", "aside"))
    if answered := [page for page in pages if page.has_answer_part]:
        body.append(tag("h2", "Answers", "answers"))
    for page in answered:
        body += [tag("h3", f"Step {page.number}"), tag("p", page.answer, "answer") if page.answer else ""]
        body += [*_text_html(page.text, keeps_layout), *(_figure_html(page) if page.is_prediction else [])]
    return document(title, body)


def _text_html(text: str, keeps_layout: bool, kind: str = "") -> Iterator[str]:
    for block in text_blocks(text) if keeps_layout else [" ".join(text.split())]:
        if block.startswith(INDENT):
            yield tag("pre", block.strip())
        elif block.strip():
            yield tag("p", block, f"{kind} item".strip() if LIST_ITEM.match(block) else kind)


def _question_html(page: StepPage, question: FilledQuestion, keeps_layout: bool) -> Iterator[str]:
    yield from _text_html(question.text, keeps_layout, "question")
    worth = f"{points_text(question.points)}." if question.points else ""
    if aside := " ".join(
        filter(None, ["Predict first." * page.is_prediction, question_hint(question), worth])
    ):
        yield tag("p", aside, "aside")
    yield from (tag("p", f"☐ {choice}", "item") for choice in answer_parsing.label_choices(question.choices))
    if not question.choices:
        yield f'<div class="{"short" if question.expects_number else "long"} blank"></div>'


def _figure_html(page: StepPage) -> Iterator[str]:
    if charts := [panel for panel in page.panels if isinstance(panel, Chart)]:
        yield f"<figure>{charts_image(charts)}</figure>"
    yield from text_panels_html(page.panels)
    if page.panels and page.credit:
        yield tag("p", f"Data: {page.credit}", "aside")
