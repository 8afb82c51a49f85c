"""Names beside their curves, axis titles, optional charts, matrices, and cutting between sentences."""

import re

import numpy as np
import pytest

from tui.charts.model import COLOUR_CYCLE, Axis, Chart, Line, Points, TextPanel
from tui.charts.tables import panel_rows
from tui.charts.terminal import Highlight, TerminalStyle, draw
from tui.charts.terminal.plot import apply_highlight
from tui.charts.text import plain_text, row_width, whole_sentences

BRAILLE = re.compile("[\u2801-\u28ff]")


def lines(panels, width=60, height=20, **style):
    return [plain_text(row) for row in draw(panels, width, height, TerminalStyle(**style)).rows]


def cells(row):
    return [(character, style) for text, style in row for character in text]


@pytest.mark.parametrize("seed", range(20))
def test_each_curve_is_named_once_beside_itself_and_no_name_covers_a_curve(seed):
    rng = np.random.default_rng(seed)
    x = np.linspace(0, 1, 30)
    curves = [
        Line(colour.upper(), x, rng.normal() + rng.normal() * np.sin(rng.uniform(1, 9) * x), colour=colour)
        for colour in COLOUR_CYCLE[: rng.integers(1, 7)]
    ]
    width, height = rng.integers(40, 100), rng.integers(14, 30)
    drawing = draw([Chart("", curves, y=Axis("y"))], width, height, TerminalStyle())
    grid = [cells(row) for row in drawing.rows]
    assert {row_width(row) for row in drawing.rows} == {width}
    for curve in curves:
        assert sum(plain_text(row).count(curve.label) for row in drawing.rows) == 1
        row, columns = drawing.charts[0].plot.names[curve.label]
        assert drawing.charts[0].label_at(columns[-1], row) == curve.label
        around = [
            cell
            for line in grid[max(row - 1, 0) : row + 2]
            for cell in line[max(columns[0] - 1, 0) : columns[-1] + 2]
        ]
        assert any(style == curve.colour and (BRAILLE.match(text) or text == "─") for text, style in around)
    unnamed = [Line("", curve.x, curve.y, colour=curve.colour) for curve in curves]
    bare = lines([Chart("", unnamed, y=Axis("y"))], width, height)
    if [line.strip() for line in bare].index("↑ y") == next(
        i for i, row in enumerate(grid) if row[0][0] == "↑"
    ):
        assert [BRAILLE.findall(plain_text(row)) for row in drawing.rows] == [
            BRAILLE.findall(line) for line in bare
        ]


def test_a_curve_that_is_wholly_covered_is_named_in_the_legend():
    layers = [Line("under", [0, 1], [0, 1], colour="blue"), Line("over", [0, 1], [0, 1], colour="red")]
    assert "─ under" in lines([Chart("", layers)])[0]


@pytest.mark.parametrize(("width", "height"), [(40, 12), (55, 17), (80, 14), (88, 28)])
def test_each_axis_is_named_at_its_own_side(width, height):
    chart = Chart("Title", [Points("p", [0, 1], [0, 1], colour="blue")], x=Axis("across"), y=Axis("up"))
    text = lines([chart], width, height)
    top = next(row for row, line in enumerate(text) if re.search("[│┤]", line))
    assert text[top - 1].startswith("↑ up")
    assert text[-1].strip() == "across"


@pytest.mark.parametrize(("width", "titles"), [(87, ["B"]), (88, ["A", "B", "C"])])
def test_optional_charts_are_drawn_only_if_all_fit_in_a_row(width, titles):
    charts = [Chart(name, [Line("", [0, 1], [0, 1], colour="blue")], optional=name != "B") for name in "ABC"]
    assert lines(charts, width, 40)[0].split() == titles


def test_a_dot_is_drawn_inside_a_ring_only_where_their_values_are_equal():
    rings = Points("formula", [1, 2, 3], [1, 2, 3], colour="orange", glyph="ring")
    dots = Points("solver", [1, 2, 3], [1 + 1e-14, 2.001, 3], colour="blue")
    assert "".join(lines([Chart("", [rings, dots])])[1:]).count("◉") == 2


def test_an_unlabelled_layer_is_hidden_with_the_series_of_its_colour():
    layers = [
        Line(label, [0], [0], colour=colour) for label, colour in (("a", "red"), ("", "red"), ("", "blue"))
    ]
    assert apply_highlight(layers, Highlight(hidden=frozenset("a"))) == [None, None, layers[2]]


def test_a_matrix_has_its_labels_ruled_off_and_its_zeros_dim():
    rows = panel_rows(TextPanel("A", {" ": ["u", "v"], "u": [0, 10], "v": [10, 0]}, is_matrix=True), 40)
    assert [plain_text(row) for row in rows[1:]] == [" │  u  v", "─┼──────", "u│  0 10", "v│ 10  0"]
    assert [text.strip() for row in rows for text, style in row if style == "dim"] == ["0", "0"]


@pytest.mark.parametrize(
    ("width", "kept"), [(5, ""), (24, "It is 0.5, e.g. here."), (31, "It is 0.5, e.g. here. λ₂ is 2.")]
)
def test_text_is_cut_only_between_sentences(width, kept):
    assert whole_sentences("It is 0.5, e.g. here. λ₂ is 2. That is all", width) == kept
