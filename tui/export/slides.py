"""Draw a lesson as PDF slides: one for each step, and after a question another for its answer."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from tui.charts.figure import COLOURS, draw_panels, figure_settings
from tui.charts.model import Panel
from tui.charts.text import TextRow, plain_text, truncated, wrapped
from tui.export.lesson_steps import StepPage
from tui.export.lesson_text import choice_rows, question_hint, text_rows

WIDTH, HEIGHT = 10.0, 5.625  # inches, 16 to 9. Projected, this makes a figure's usual type large
MARGIN = 0.35
TOP, BOTTOM = 0.6, 0.3  # for the heading and the footnote
MAX_TEXT_WITH_FIGURE = 1.55  # inches of height; longer text gets slides of its own
POINTS_ALONE, POINTS_WITH_FIGURE = 16, 12
CHARACTER_WIDTH = 0.6  # of the type's size, on average in bold
LINE_HEIGHT = 1.35


@dataclass(frozen=True)
class _SlideText:
    """Hold the text of a step's slide, or of its answer's slide, before it is wrapped."""

    page: StepPage
    is_answer: bool
    keeps_layout: bool

    def rows(self, points: float) -> list[TextRow]:
        """Wrap the text for a font of this size in points."""
        width = int(72 * (WIDTH - 2 * MARGIN) / (CHARACTER_WIDTH * points))
        page, question = self.page, self.page.question
        if question is None or self.is_answer:
            text = text_rows(page.text, width, keep_layout=self.keeps_layout)
            return [*wrapped(page.answer, width, "bold"), *text]
        rows = text_rows(question.text, width, "bold", keep_layout=self.keeps_layout)
        return [*rows, *choice_rows(question.choices, width), *wrapped(question_hint(question), width)]


def slides_pdf(title: str, pages: Sequence[StepPage], *, keeps_layout: bool) -> bytes:
    """Return the slides as a PDF file. `keeps_layout` says whether the text has paragraphs and lists."""
    out = io.BytesIO()
    with figure_settings(), PdfPages(out, metadata={"Title": title, "CreationDate": None}) as pdf:
        for page in pages:
            heading = f"{title}: step {page.number} of {len(pages)}"
            panels = () if page.is_prediction else page.panels
            parts = [(heading, _SlideText(page, False, keeps_layout), panels)]
            if page.has_answer_part:
                parts.append((f"{heading}, the answer", _SlideText(page, True, keeps_layout), page.panels))
            for part in parts:
                for slide in _slides(*part):
                    pdf.savefig(slide)
    return out.getvalue()


def _slides(heading: str, text: _SlideText, panels: Sequence[Panel]) -> Iterator[Figure]:
    """Yield one slide with the text above the figure, or separate slides past MAX_TEXT_WITH_FIGURE."""
    footnote = text.page.command
    with_figure = f"{footnote}    Data: {text.page.credit}" if text.page.credit else footnote
    rows = text.rows(POINTS_WITH_FIGURE)
    if panels and len(rows) * _line_inches(POINTS_WITH_FIGURE) <= MAX_TEXT_WITH_FIGURE:
        yield _slide(heading, rows, POINTS_WITH_FIGURE, panels, with_figure)
        return
    rows = text.rows(POINTS_ALONE)
    rows_per_slide = int((HEIGHT - TOP - BOTTOM) / _line_inches(POINTS_ALONE)) - 1
    for first in range(0, max(len(rows), 1), rows_per_slide):
        yield _slide(heading, [[], *rows[first : first + rows_per_slide]], POINTS_ALONE, (), footnote)
    if panels:
        yield _slide(heading, [], POINTS_WITH_FIGURE, panels, with_figure)


def _line_inches(points: float) -> float:
    return LINE_HEIGHT * points / 72


def _slide(
    heading: str, rows: Sequence[TextRow], points: float, panels: Sequence[Panel], footnote: str
) -> Figure:
    """Draw one slide, with `rows` of text in a font of size `points` above the panels."""
    figure = Figure(figsize=(WIDTH, HEIGHT), dpi=150, layout="constrained")

    def write(text: str, inches_down: float, size: float, colour: str, is_bold: bool = False) -> None:
        position = MARGIN / WIDTH, 1 - inches_down / HEIGHT
        figure.text(*position, text, size=size, color=COLOURS[colour], weight="bold" if is_bold else "normal")

    write(truncated(heading, 80), 0.4, 13, "accent", is_bold=True)
    for number, row in enumerate(rows, 1):
        is_bold = any(style == "bold" for _, style in row)
        write(plain_text(row), TOP + (number - 0.3) * _line_inches(points), points, "plain", is_bold)
    write(truncated(footnote, 190), HEIGHT - 0.13, 6.5, "grey")
    if panels:
        above = TOP + len(rows) * _line_inches(points) + 0.05
        inches = HEIGHT - above - BOTTOM
        rectangle = MARGIN / WIDTH, BOTTOM / HEIGHT, 1 - 2 * MARGIN / WIDTH, inches / HEIGHT
        figure.set_layout_engine("constrained", rect=rectangle)
        draw_panels(figure, panels, WIDTH - 2 * MARGIN, inches)
    return figure
